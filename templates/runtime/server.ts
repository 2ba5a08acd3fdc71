/** Composes a manifest's settings and modules into each of the ways to serve them. */
import * as Effect from "effect/Effect"
import type * as HttpRouter from "effect/http/HttpRouter"
import * as Layer from "effect/Layer"
import { Catalog, layerCatalog } from "./catalog/catalog.ts"
import type { Module } from "./definition.ts"
import type { HttpOptions } from "./http/options.ts"
import type { Address, Flags, Narrowing } from "./process/flags.ts"
import { layerLogs } from "./process/logs.ts"
import { layerTraces } from "./process/traces.ts"
import { layerTransport } from "./process/transport.ts"

export interface ServerOptions extends HttpOptions {
  readonly modules: ReadonlyArray<Module>
}

/** A web-standard handler, which starts the modules at its first request. */
export interface FetchHandler {
  (request: Request): Promise<Response>
  /** Ends open streams and releases the modules' services. */
  readonly dispose: () => Promise<void>
}

/** The layers share one `Catalog`, and so one instance of each module, and each gives it back. */
export interface Server {
  readonly options: ServerOptions
  /** The running modules, with no transport. */
  readonly layerCatalog: Layer.Layer<Catalog, Error>
  readonly layerStdio: Layer.Layer<Catalog, Error>
  readonly layerHttp: (address: Address) => Layer.Layer<Catalog, Error>
  /** The HTTP endpoints, for a router of the host's own. */
  readonly layerRoutes: Layer.Layer<Catalog, Error, HttpRouter.HttpRouter>
  readonly fetch: FetchHandler
  /** What `main.ts` runs. */
  readonly layerMain: (flags: Pick<Flags, "http" | "narrowing">) => Layer.Layer<Catalog, Error>
}

/** Begins as the transport closes, so that a call which outlasts `drainMs` is still answered. */
const layerDrain = Layer.effectDiscard(
  Effect.flatMap(Catalog, ({ drain }) =>
    Effect.addFinalizer(() => Effect.forkDetach(drain, { startImmediately: true })),
  ),
)

const lazyFetch = (options: ServerOptions, catalog: Layer.Layer<Catalog, Error>): FetchHandler => {
  const start = async () => {
    const { makeFetchHandler } = await import("./http/fetch.ts")
    const observed = Layer.provideMerge(catalog, [layerTraces(options.settings), layerLogs])
    return makeFetchHandler(options, observed)
  }
  let handler: ReturnType<typeof start> | undefined
  return Object.assign(async (request: Request) => (await (handler ??= start())).fetch(request), {
    dispose: async () => (await handler)?.dispose(),
  })
}

export const makeServer = (options: ServerOptions): Server => {
  const { settings, modules, hooks = {} } = options
  const catalogOf = (narrowing: Narrowing): Layer.Layer<Catalog, Error> =>
    layerCatalog({ limits: settings.limits, modules, hooks, narrowing })
  const catalog = catalogOf({})
  const routes = Layer.unwrap(
    Effect.promise(async () => (await import("./http/routes.ts")).layerRoutes(options)),
  )
  return {
    options,
    layerCatalog: catalog,
    layerStdio: Layer.provideMerge(layerTransport(options, {}), catalog),
    layerHttp: (http) => Layer.provideMerge(layerTransport(options, { http }), catalog),
    layerRoutes: Layer.provideMerge(routes, catalog),
    fetch: lazyFetch(options, catalog),
    layerMain: (flags) =>
      layerDrain.pipe(
        Layer.provide(layerTransport(options, flags)),
        Layer.provideMerge(catalogOf(flags.narrowing)),
      ),
  }
}
