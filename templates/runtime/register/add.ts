/** Adds one entry to an `McpServer`. The registration holds only its key, never the module. */
import * as McpSchema from "effect/ai/McpSchema"
import type * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Completable, variableNames } from "../calls/completion.ts"
import type { CallRequest } from "../calls/request.ts"
import type { Entry } from "../catalog/entries.ts"
import type { Template } from "../uriTemplate/parse.ts"
import {
  answerCompletion,
  answerPrompt,
  answerRead,
  answerTool,
  type ProtocolError,
} from "./answers.ts"
import { type Attachment, withRequest } from "./request.ts"

export interface Registration {
  readonly annotations: Context.Context<never>
  readonly services: Context.Context<never>
}

type Given = { readonly arguments?: Readonly<Record<string, string>> | undefined } | undefined

/** Effect's types allow some of its callbacks only an internal error, but it sends either kind. */
const answering = <A>(
  attachment: Attachment,
  answer: (request: CallRequest) => Effect.Effect<A, ProtocolError>,
) => withRequest(attachment, answer) as Effect.Effect<A, McpSchema.InternalError>

const completionsOf = (
  attachment: Attachment,
  kind: Completable["kind"],
  key: string,
  names: ReadonlyArray<string>,
) =>
  Object.fromEntries(
    names.map((name) => [
      name,
      (typed: string, context: Given) =>
        answering(attachment, (request) =>
          answerCompletion(
            request,
            { kind, key },
            {
              name,
              typed,
              given: context?.arguments ?? {},
            },
          ),
        ),
    ]),
  )

/**
 * Effect's router knows only `{x}`. It is given the template's start, as far as that is plain text
 * to it, and `readResource` does the matching.
 */
const routerPathOf = ({ prefix }: Template): string =>
  `${/^[\w.:/-]*[\w.:-]/.exec(prefix)?.[0].replaceAll(":", "::") ?? ""}*`

/** Throws when the descriptor is not one that MCP allows. */
export const addEntry = (
  attachment: Attachment,
  entry: Entry,
  registration: Registration,
): Effect.Effect<void> => {
  const { server } = attachment
  const { key } = entry
  switch (entry.kind) {
    case "tool":
      return server.addTool({
        ...registration,
        tool: Schema.decodeUnknownSync(McpSchema.Tool)(entry.descriptor),
        handle: (sent) => withRequest(attachment, (request) => answerTool(request, key, sent)),
      })
    case "resource":
      return server.addResource({
        ...registration,
        resource: Schema.decodeUnknownSync(McpSchema.Resource)(entry.descriptor),
        handle: answering(attachment, (request) => answerRead(request, key)),
      })
    case "resourceTemplate":
      return server.addResourceTemplate({
        ...registration,
        template: Schema.decodeUnknownSync(McpSchema.ResourceTemplate)(entry.descriptor),
        routerPath: routerPathOf(entry.template),
        completions: completionsOf(attachment, entry.kind, key, variableNames(entry)),
        handle: (uri) => withRequest(attachment, (request) => answerRead(request, uri)),
      })
    case "prompt":
      return server.addPrompt({
        ...registration,
        prompt: Schema.decodeUnknownSync(McpSchema.Prompt)(entry.descriptor),
        completions: completionsOf(attachment, entry.kind, key, variableNames(entry)),
        handle: (sent) => withRequest(attachment, (request) => answerPrompt(request, key, sent)),
      })
  }
}
