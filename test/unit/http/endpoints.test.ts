import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { bearer, events, openSession, send, stateless, textOf } from "../../support/http.ts"
import { startIssuer } from "../../support/issuer.ts"
import { serve } from "./service.ts"

let issuer
beforeAll(async () => void (issuer = await startIssuer()))
afterAll(() => issuer.close())

const WELL_KNOWN = "/.well-known/oauth-protected-resource"
const SHOP_TOOLS = ["echo", "whoami", "wait"]
const toolNames = ({ json }) => json.result.tools.map(({ name }) => name)
const SHOP = { path: "/mcp", modules: ["shop"] }
const ADMIN = { path: "/admin/mcp", name: "back-office" }

describe("two endpoints", () => {
  const serveBoth = () => serve({ http: { endpoints: [SHOP, ADMIN] } })

  test("have their own names, entries and sessions", async () => {
    const { url, at } = await serveBoth()
    const [shop, admin] = [await openSession(url), await openSession(at(ADMIN.path))]
    expect([shop, admin].map(({ result }) => result.serverInfo.name)).toEqual([
      "shop",
      "back-office",
    ])
    expect(toolNames(await admin.request("tools/list"))).toEqual([...SHOP_TOOLS, "purge"])
    for (const list of ["tools", "prompts", "resources", "resources/templates"]) {
      expect(JSON.stringify((await shop.request(`${list}/list`)).json.result)).not.toMatch(
        /admin|purge/,
      )
    }
    for (const [method, params] of [
      ["tools/call", { name: "purge" }],
      ["prompts/get", { name: "admin_prompt" }],
      ["resources/read", { uri: "admin://items/1" }],
      ["resources/subscribe", { uri: "admin://status" }],
    ]) {
      expect((await shop.request(method, params)).json).toHaveProperty("error")
      expect((await admin.request(method, params)).json).toHaveProperty("result")
    }
    expect((await shop.request("ping", {}, { "mcp-session-id": admin.id })).status).toBe(404)
  })

  test("do not hear of each other's resources", async () => {
    const server = await serveBoth()
    const notifications = { resourceSubscriptions: ["admin://status", "shop://status"] }
    const firstHeard = async (path) => {
      const stream = await events(
        server.at(path),
        stateless("subscriptions/listen", { notifications }),
      )
      await stream.next()
      await server.resourceUpdated("admin://status")
      await server.resourceUpdated("shop://status")
      return (await stream.next()).params.uri
    }
    expect([await firstHeard(SHOP.path), await firstHeard(ADMIN.path)]).toEqual([
      "shop://status",
      "admin://status",
    ])
  })
})

describe("an open endpoint", () => {
  test.for([
    [
      "beside a protected one",
      () => ({
        authorization: issuer.settings,
        endpoints: [{ path: "/mcp", authorization: false }, ADMIN],
      }),
    ],
    ["of a server with authorization: false", () => ({ authorization: false })],
  ])("%s hides what has scopes, whatever the token", async ([, http]) => {
    const { url, state } = await serve({ http: http(), adminScopes: ["admin"] })
    const session = await openSession(url, { headers: bearer(issuer.token("ann", "admin")) })
    expect(toolNames(await session.request("tools/list"))).toEqual(SHOP_TOOLS)
    expect((await session.request("tools/call", { name: "purge" })).json.error.code).toBe(-32602)
    expect(textOf(await session.request("tools/call", { name: "whoami" }))).toBe("null")
    expect(state.purges).toBe(0)
    for (const path of [WELL_KNOWN, `${WELL_KNOWN}/mcp`]) {
      expect((await send(new URL(path, url), { method: "GET" })).status).toBe(404)
    }
  })
})

describe("protected endpoints", () => {
  const protect = (settings = {}) =>
    serve({
      http: {
        authorization: { ...issuer.settings, scopes: ["read"], ...settings },
        endpoints: [SHOP, { ...ADMIN, scopes: ["staff"] }],
      },
      adminScopes: ["admin"],
    })
  const statusAt = async (url, token) =>
    (await send(url, stateless("tools/list", {}, bearer(token)))).status
  /** What a client does with a 401. */
  const discover = async (url) => {
    const found = /resource_metadata="(.*?)"/.exec((await send(url)).headers["www-authenticate"])[1]
    const { json } = await send(new URL(new URL(found).pathname, url), { method: "GET" })
    return { found, ...json }
  }

  test("need the server's scopes and their own", async () => {
    const { url, at } = await protect()
    const statuses = (scope) =>
      Promise.all([url, at(ADMIN.path)].map((to) => statusAt(to, issuer.token("ann", scope))))
    expect(await statuses("read")).toEqual([200, 403])
    expect(await statuses("staff")).toEqual([403, 403])
    expect(await statuses("read staff")).toEqual([200, 200])
  })

  test("each have their metadata, and the first answers at the root too", async () => {
    const { at } = await protect()
    expect(await discover(at(ADMIN.path))).toEqual({
      found: `https://mcp.example.com${WELL_KNOWN}/admin/mcp`,
      resource: "https://mcp.example.com/admin/mcp",
      resource_name: "back-office",
      authorization_servers: [issuer.url],
      scopes_supported: ["read", "staff", "admin"],
      bearer_methods_supported: ["header"],
    })
    const { json } = await send(at(WELL_KNOWN), { method: "GET" })
    expect(json).toMatchObject({
      resource: "https://mcp.example.com/mcp",
      scopes_supported: ["read"],
    })
    expect((await send(at(WELL_KNOWN))).status).toBe(405)
  })

  test("accept a token for their own URL, which no other endpoint does", async () => {
    const { url, at } = await protect()
    const token = issuer.token("ann", "read staff", { aud: "https://mcp.example.com/admin/mcp" })
    expect([await statusAt(at(ADMIN.path), token), await statusAt(url, token)]).toEqual([200, 401])
  })

  test.for([
    ["https://example.com", "https://example.com", "/admin/mcp"],
    ["https://example.com/admin/mcp", "https://example.com/admin/mcp", "/admin/mcp"],
    ["https://example.com/v1/mcp/", "https://example.com/v1/admin/mcp", "/v1/admin/mcp"],
  ])("with the resource %s, the second is %s", async ([given, resource, path]) => {
    const { at } = await protect({
      resource: given,
      authorizationServers: ["https://a.example.com"],
    })
    expect(await discover(at(ADMIN.path))).toMatchObject({
      found: `https://example.com${WELL_KNOWN}${path}`,
      resource,
      authorization_servers: ["https://a.example.com"],
    })
  })

  test("with an audience that is no URL, are known by the request's host", async () => {
    const { url, at } = await protect({ audience: "api://shop" })
    expect(await discover(url)).toMatchObject({ found: at(`${WELL_KNOWN}/mcp`), resource: url })
    expect(await statusAt(url, issuer.token("ann", "read", { aud: url }))).toBe(401)
    expect(await statusAt(url, issuer.token("ann", "read", { aud: "api://shop" }))).toBe(200)
  })
})
