/** Where the author's three styles meet: a value, a promise or an Effect. */
import * as Effect from "effect/Effect"
import * as Effectable from "effect/Effectable"
import * as Predicate from "effect/Predicate"

/** What the author's function may return. `R` is the services that its Effect may use. */
export type Answer<A, E = never, R = never> =
  | A
  | PromiseLike<A | Effect.Effect<never, E>>
  | Effect.Effect<A | Effect.Effect<never, E>, E, R>

/** Work that a plain handler can `await` and an Effect handler can `yield*`. */
export interface Pending<A, E = never>
  extends Effect.Effect<A, E>, Pick<Promise<A>, "then" | "catch" | "finally"> {}

class PendingEffect<A, E> extends Effectable.Class<A, E> implements Pending<A, E> {
  readonly #effect: Effect.Effect<A, E>
  readonly #run: (effect: Effect.Effect<A, E>) => Promise<A>
  #started: Promise<A> | undefined

  constructor(effect: Effect.Effect<A, E>, run: (effect: Effect.Effect<A, E>) => Promise<A>) {
    super()
    this.#effect = effect
    this.#run = run
  }

  get #promise(): Promise<A> {
    return (this.#started ??= this.#run(this.#effect))
  }

  asEffect(): Effect.Effect<A, E> {
    return this.#effect
  }

  // oxlint-disable-next-line unicorn/no-thenable -- being awaitable is the point
  readonly then: Promise<A>["then"] = (...args) => this.#promise.then(...args)
  readonly catch: Promise<A>["catch"] = (...args) => this.#promise.catch(...args)
  readonly finally: Promise<A>["finally"] = (...args) => this.#promise.finally(...args)
}

/** `run` starts the effect for a plain handler, the first time that it is awaited. */
export const pending = <A, E>(
  effect: Effect.Effect<A, E>,
  run: (effect: Effect.Effect<A, E>) => Promise<A> = Effect.runPromise,
): Pending<A, E> => new PendingEffect(effect, run)

/** A promise cannot be interrupted: after its signal fires, it gets this long to wind up. */
const WIND_UP_MS = 1000

const awaitPromise = (promise: PromiseLike<unknown>): Effect.Effect<unknown> =>
  Effect.callback((resume) => {
    const settled = Promise.resolve(promise).then(
      (value) => resume(Effect.succeed(value)),
      (thrown) => resume(Effect.die(thrown)),
    )
    return Effect.asVoid(
      Effect.timeoutOption(
        Effect.promise(() => settled),
        WIND_UP_MS,
      ),
    )
  })

const settle = (answer: unknown): Effect.Effect<unknown, unknown> => {
  // Services were checked where the handlers were declared: see `implement`.
  if (Effect.isEffect(answer)) {
    return Effect.flatMap(Effect.scoped(answer as Effect.Effect<unknown, unknown>), settle)
  }
  return Predicate.isPromiseLike(answer)
    ? Effect.flatMap(awaitPromise(answer), settle)
    : Effect.succeed(answer)
}

/** Runs the author's function in whichever style it has. What it throws is a defect. */
export const fromAnswer = <A, E = never>(
  answer: () => Answer<A, E, unknown>,
): Effect.Effect<A, E> => Effect.suspend(() => settle(answer()) as Effect.Effect<A, E>)
