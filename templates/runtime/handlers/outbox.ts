/**
 * The notifications of one run of an author's function. A plain function's are sent whether or not
 * it awaits them. An Effect's wait to be run, or `Effect.andThen(save, ctx.resourceUpdated(uri))`
 * would announce the change before it is made.
 */
import * as Cause from "effect/Cause"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { type Answer, fromAnswer, isEffectStyle } from "./answer.ts"
import { type Pending, pending } from "./pending.ts"

const warnUnsent = (cause: Cause.Cause<never>): Effect.Effect<void> =>
  Cause.hasInterrupts(cause) ? Effect.void : Effect.logWarning("A notification was not sent", cause)

export class Outbox {
  readonly #context: Context.Context<never>
  /** Unknown until the function first returns. */
  #style: "plain" | "effect" | undefined
  #held: Array<() => unknown> = []
  #sending: Set<Promise<void>> | undefined

  constructor(context: Context.Context<never>) {
    this.#context = context
  }

  post(notify: () => Effect.Effect<void>): Pending<void> {
    const effect = Effect.catchCause(Effect.suspend(notify), warnUnsent)
    let sent: Promise<void> | undefined
    const start = (): Promise<void> => (sent ??= this.#send(effect))
    if (this.#style === undefined) this.#held.push(start)
    else if (this.#style === "plain") void start()
    return pending(
      Effect.suspend(() => (sent === undefined ? effect : Effect.promise(start))),
      start,
    )
  }

  /** Runs the function, and ends only once what it sent is on its way. */
  run<A, E>(answer: () => Answer<A, E, unknown>): Effect.Effect<A, E> {
    const settled = fromAnswer(() => {
      let answered: Answer<A, E, unknown> | undefined
      try {
        return (answered = answer())
      } finally {
        this.#style = isEffectStyle(answered) ? "effect" : "plain"
        for (const start of this.#held.splice(0)) if (this.#style === "plain") start()
      }
    })
    return Effect.flatMap(Effect.exit(settled), (exit) => {
      const sending = this.#sending
      return sending
        ? Effect.andThen(
            Effect.promise(() => Promise.all(sending)),
            exit,
          )
        : exit
    })
  }

  #send(effect: Effect.Effect<void>): Promise<void> {
    const sending = (this.#sending ??= new Set())
    const sent = Effect.runPromiseWith(this.#context)(effect).finally(() => sending.delete(sent))
    sending.add(sent)
    return sent
  }
}
