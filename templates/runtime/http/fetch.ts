/** The server as a web-standard handler, for a host that owns the socket. */
import * as HttpRouter from "effect/http/HttpRouter"
import * as Layer from "effect/Layer"
import type { Catalog } from "../catalog/catalog.ts"
import type { HttpOptions } from "./options.ts"
import { layerRoutes } from "./routes.ts"

export interface FetchHandler {
  /** Rejects if the server could not start. */
  readonly fetch: (request: Request) => Promise<Response>
  readonly dispose: () => Promise<void>
}

export const makeFetchHandler = (
  options: HttpOptions,
  catalog: Layer.Layer<Catalog, unknown>,
): FetchHandler => {
  const routes = Layer.provide(layerRoutes(options), catalog)
  const { handler, dispose } = HttpRouter.toWebHandler(routes, { disableLogger: true })
  return { fetch: (request) => handler(request), dispose }
}
