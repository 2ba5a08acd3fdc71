/** The process of `serve --watch`: one catalog and its transport, brought up to date at each save. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Catalog, layerCatalog } from "../runtime/catalog/catalog.ts"
import { type Flags, parseFlags } from "../runtime/process/flags.ts"
import { runProcess } from "../runtime/process/run.ts"
import type { Server, ServerOptions } from "../runtime/server.ts"
import { restartableHttp, unchangingStdio } from "./transports.ts"

export interface Host {
  /** False, with the reason logged, when a module cannot start; then nothing has changed. */
  readonly update: (server: Server) => Promise<boolean>
}

const makeHost = Effect.fnUntraced(function* (first: ServerOptions, http: Flags["http"]) {
  const catalog = yield* Catalog
  const updateTransport = yield* http ? restartableHttp(first, http) : unchangingStdio(first)
  yield* Effect.addFinalizer(() => Effect.forkDetach(catalog.drain, { startImmediately: true }))

  const update = Effect.fnUntraced(
    function* ({ options }: Server) {
      yield* catalog.set(options.modules)
      yield* catalog.configure({ limits: options.settings.limits, hooks: options.hooks ?? {} })
      yield* updateTransport(options)
      yield* Effect.logInfo("Reloaded.")
      return true
    },
    Effect.catch((error) => Effect.as(Effect.logError(error.message), false)),
  )
  const run = Effect.runPromiseWith(yield* Effect.context<Catalog>())
  return { update: (server) => run(update(server)) } satisfies Host
})

/** Resolves once the server is up. If it cannot start, the process ends. */
export const startHost = ({ options }: Server, args: ReadonlyArray<string>): Promise<Host> =>
  new Promise((started) => {
    const { settings, modules, hooks = {} } = options
    const { http, narrowing } = parseFlags(args)
    const catalog = layerCatalog({ limits: settings.limits, modules, hooks, narrowing })
    const host = Layer.effectDiscard(Effect.map(makeHost(options, http), started))
    runProcess(Layer.provide(host, catalog), settings)
  })
