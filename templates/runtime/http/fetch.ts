/** The server as a web-standard handler, for a host that owns the socket. */
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import * as Layer from "effect/Layer"
import { Catalog } from "../catalog/catalog.ts"
import type { HttpOptions } from "./options.ts"
import { layerRoutes } from "./routes.ts"

export interface FetchHandler {
  /** Rejects if the server could not start. */
  readonly fetch: (request: Request) => Promise<Response>
  /** Gives running calls `drainMs`, and then stops the catalog. */
  readonly dispose: () => Promise<void>
}

const layerDrain = Layer.effectDiscard(
  Effect.flatMap(Catalog, ({ drain }) => Effect.addFinalizer(() => drain)),
)

export const makeFetchHandler = (
  options: HttpOptions,
  catalog: Layer.Layer<Catalog, unknown>,
): FetchHandler => {
  const routes = layerDrain.pipe(Layer.provide(layerRoutes(options)), Layer.provide(catalog))
  const { handler, dispose } = HttpRouter.toWebHandler(routes, { disableLogger: true })
  return { fetch: (request) => handler(request), dispose }
}
