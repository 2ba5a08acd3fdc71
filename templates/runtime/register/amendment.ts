/** A change to the way in which Effect answers one MCP method. */
import type * as Effect from "effect/Effect"

/** `next` is Effect's own handler. Each amendment says which part of the messages it reads. */
export type Amendments = Readonly<
  Record<
    string,
    (
      params: never,
      next: (params: unknown) => Effect.Effect<never, unknown>,
    ) => Effect.Effect<unknown, unknown>
  >
>
