/** The transport that the flags ask for. A stdio server never loads the code for HTTP. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Catalog } from "../catalog/catalog.ts"
import type { HttpOptions } from "../http/options.ts"
import { layerStdio } from "../stdio/transport.ts"
import type { Flags } from "./flags.ts"

export const layerTransport = (
  options: HttpOptions,
  { http }: Pick<Flags, "http">,
): Layer.Layer<never, Error, Catalog> =>
  http === undefined
    ? layerStdio(options.settings)
    : Layer.unwrap(
        Effect.promise(async () =>
          (await import("../http/listener.ts")).layerListener(options, http),
        ),
      )
