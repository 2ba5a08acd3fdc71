/** What each transport does when `server` or `http` changes. Each gives its update function. */
import { isDeepStrictEqual } from "node:util"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import type { Catalog } from "../runtime/catalog/catalog.ts"
import type { Address } from "../runtime/process/flags.ts"
import type { ServerOptions } from "../runtime/server.ts"
import { layerStdio } from "../runtime/stdio/transport.ts"

type Update = (options: ServerOptions) => Effect.Effect<void, never, Catalog>
type Started = Effect.Effect<Update, Error, Catalog | Scope.Scope>

/** What a stdio transport reads at its start. The other limits are the catalog's. */
const fixedOnStdio = ({
  settings: { limits, ...identity },
}: ServerOptions): Record<string, unknown> => ({
  ...identity,
  "limits.requestBytes": limits.requestBytes,
  "limits.depth": limits.depth,
})

/** The client has read the server's identity once, and would lose its connection in a restart. */
export const unchangingStdio = (first: ServerOptions): Started =>
  Effect.as(Layer.build(layerStdio(first.settings)), (options) => {
    const [served, wanted] = [fixedOnStdio(first), fixedOnStdio(options)]
    const waiting = Object.keys({ ...served, ...wanted })
      .filter((key) => !isDeepStrictEqual(served[key], wanted[key]))
      .map((key) => `server.${key}`)
    return waiting.length === 0
      ? Effect.void
      : Effect.logWarning(`On stdio, a change waits for the next start: ${waiting.join(", ")}.`)
  })

const readByHttp = ({ settings, http, hooks }: ServerOptions) => [
  settings,
  http,
  hooks?.verifyToken,
]

export const restartableHttp = Effect.fnUntraced(function* (first: ServerOptions, at: Address) {
  const { Listener, layerListener } = yield* Effect.promise(
    () => import("../runtime/http/listener.ts"),
  )
  const parent = yield* Effect.scope

  const listen = Effect.fnUntraced(function* (options: ServerOptions, address: Address) {
    const scope = yield* Scope.fork(parent)
    const context = yield* Layer.buildWithScope(
      Layer.fresh(layerListener(options, address)),
      scope,
    ).pipe(Effect.onError(() => Scope.close(scope, Exit.void)))
    return { options, scope, urls: Context.get(context, Listener).urls }
  })

  let current = yield* listen(first, at)
  // With port 0, the one that the system chose.
  const address = { ...at, port: at.port || Number(new URL(current.urls[0]!).port) }

  const update: Update = Effect.fnUntraced(function* (options) {
    if (isDeepStrictEqual(readByHttp(options), readByHttp(current.options))) return
    // The port is free at once; the old listener's running requests end in their own time.
    yield* Effect.forkDetach(Scope.close(current.scope, Exit.void), { startImmediately: true })
    current = yield* listen(options, address).pipe(
      Effect.tapError((error) => Effect.logError(`The previous settings stay: ${error.message}`)),
      Effect.catch(() => listen(current.options, address)),
      Effect.orDie,
    )
  })
  return update
})
