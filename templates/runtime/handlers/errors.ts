/** The ways in which a call ends without its result. Every message here is safe to send. */
import type * as McpSchema from "effect/ai/McpSchema"
import * as Data from "effect/Data"

/** `ctx.notFound()`, or an entry that this caller cannot see. */
export class NotFound extends Data.TaggedError("NotFound") {}

/** `ctx.elicit`, `ctx.sample` or `ctx.roots` has no usable answer. Uncaught, it ends the call. */
export class AskError extends Data.TaggedError("AskError")<{
  readonly reason: "unsupported" | "unanswered" | "invalidAnswer"
  readonly message: string
  /** What was asked. */
  readonly key: string
  readonly request: McpSchema.McpInputRequest
}> {}

export class CallError extends Data.TaggedError("CallError")<{
  readonly reason:
    | "invalidInput"
    | "invalidState"
    | "refused"
    | "busy"
    | "timeout"
    | "stopped"
    | "defect"
  readonly message: string
}> {}

/** On 2026-07-28, the call ends here, and the client sends it again with the answers. */
export class InputNeeded extends Data.TaggedError("InputNeeded")<{
  readonly inputRequests: Readonly<Record<string, McpSchema.McpInputRequest>>
  readonly requestState: string
}> {}
