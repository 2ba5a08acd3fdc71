/** Work that a plain handler can `await` and an Effect handler can `yield*`. */
import * as Effect from "effect/Effect"
import * as Effectable from "effect/Effectable"

export interface Pending<A, E = never>
  extends Effect.Effect<A, E>, Pick<Promise<A>, "then" | "catch" | "finally"> {}

class PendingEffect<A, E> extends Effectable.Class<A, E> implements Pending<A, E> {
  readonly #effect: Effect.Effect<A, E>
  readonly #start: () => Promise<A>
  #started: Promise<A> | undefined

  constructor(effect: Effect.Effect<A, E>, start: () => Promise<A>) {
    super()
    this.#effect = effect
    this.#start = start
  }

  get #promise(): Promise<A> {
    return (this.#started ??= this.#start())
  }

  asEffect(): Effect.Effect<A, E> {
    return this.#effect
  }

  // oxlint-disable-next-line unicorn/no-thenable -- being awaitable is the point
  readonly then: Promise<A>["then"] = (...args) => this.#promise.then(...args)
  readonly catch: Promise<A>["catch"] = (...args) => this.#promise.catch(...args)
  readonly finally: Promise<A>["finally"] = (...args) => this.#promise.finally(...args)
}

/** `start` does the effect's work for a plain handler, the first time that it is awaited. */
export const pending = <A, E>(
  effect: Effect.Effect<A, E>,
  start: () => Promise<A>,
): Pending<A, E> => new PendingEffect(effect, start)
