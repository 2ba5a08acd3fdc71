// Templates whose URIs overlap: scopes and updates must follow the one that a read would reach.
import * as Schema from "effect/Schema"
import { expect, test } from "vitest"
import { bearer, events, send, stateless } from "../../support/http.ts"
import { moduleOf } from "../../support/inProcess.ts"
import { serve } from "./service.ts"

const filesOf = (name, uriTemplate, more = {}) =>
  moduleOf(name, {
    tools: {
      [`touch_${name}`]: async ({ uri }, ctx) => (await ctx.resourceUpdated(uri), "touched"),
    },
    templates: { [name]: { run: () => name, uriTemplate, ...more } },
  })

test.for([
  ["a guarded one above an open one", { scopes: ["admin"] }, {}, [403, 200]],
  ["an open one above a guarded one", {}, { scopes: ["admin"] }, [200, 403]],
])(
  "with %s, a URI needs the scopes of the template that takes its values",
  async ([, upper, lower, statuses]) => {
    const parameters = Schema.Struct({ id: Schema.Literal("secret") })
    const { url } = await serve({
      modules: [
        filesOf("upper", "files://{id}", { parameters, ...upper }),
        filesOf("lower", "files://{name}", lower),
      ],
      http: { authorization: {} },
      hooks: { verifyToken: () => ({ subject: "ann", scopes: [] }) },
    })
    const statusOf = async (uri) =>
      (await send(url, stateless("resources/read", { uri }, bearer("key")))).status
    expect([await statusOf("files://secret"), await statusOf("files://other")]).toEqual(statuses)
  },
)

test("an endpoint does not hear of another's resource, though its own template fits the URI", async () => {
  const { url, at } = await serve({
    modules: [filesOf("shop", "files://{+path}"), filesOf("admin", "files://admin/{id}")],
    http: {
      endpoints: [
        { path: "/mcp", modules: ["shop"] },
        { path: "/admin/mcp", modules: ["admin"] },
      ],
    },
  })
  const notifications = { resourceSubscriptions: ["files://admin/1", "files://prices"] }
  const stream = await events(url, stateless("subscriptions/listen", { notifications }))
  await stream.next()
  const touch = (path, name, uri) =>
    send(at(path), stateless("tools/call", { name, arguments: { uri } }))
  await touch("/admin/mcp", "touch_admin", "files://admin/1")
  await touch("/mcp", "touch_shop", "files://prices")
  expect((await stream.next()).params.uri).toBe("files://prices")
})
