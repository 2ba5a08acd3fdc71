import { describe, expect, test, vi } from "vitest"
import { initialize, openSession, rpc, send, stateless, textOf } from "../../support/http.ts"
import { PROTOCOLS } from "../../support/inProcess.ts"
import { serve } from "./service.ts"

const list = (url, headers) => send(url, stateless("tools/list", {}, headers))
const APP = "https://app.example.com"

describe("protocols", () => {
  test.for(PROTOCOLS.slice(1))("%s calls a tool in a session", async (version) => {
    const session = await openSession((await serve()).url, { version })
    expect(session.result.protocolVersion).toBe(version)
    expect(
      textOf(await session.request("tools/call", { name: "echo", arguments: { a: "é" } })),
    ).toBe('{"a":"é"}')
  })

  test("2026-07-28 needs no session, and ignores one that is sent", async () => {
    const { url } = await serve()
    const answer = await send(
      url,
      stateless("tools/call", { name: "echo" }, { "mcp-session-id": "stale" }),
    )
    expect(textOf(answer)).toBe("{}")
    expect(answer.headers["mcp-session-id"]).toBeUndefined()
  })

  test("other methods get 405, and other paths 404", async () => {
    const { url, at } = await serve()
    expect(await send(url, { method: "GET" })).toMatchObject({
      status: 405,
      headers: { allow: "POST" },
    })
    expect(await send(url, { method: "PUT" })).toMatchObject({
      status: 405,
      headers: { allow: "POST, GET, DELETE" },
    })
    expect((await list(at("/other"))).status).toBe(404)
    expect((await list(at("/mcp/?from=test"))).status).toBe(200)
  })
})

describe("Host", () => {
  test.for([
    ["localhost:1", 200],
    ["[::1]:1", 200],
    ["MCP.example.com", 200],
    ["mcp.example.com:8443", 200],
    ["exact.example.com:8443", 200],
    ["exact.example.com:1", 403],
    ["other.example.com", 403],
    ["localhost.example.com", 403],
    ["127.0.0.1.example.com", 403],
    ["mcp.example.com.example.org", 403],
  ])("%s gets %i", async ([host, status]) => {
    const { url } = await serve({
      http: { allowedHosts: ["Mcp.Example.com", "exact.example.com:8443"] },
    })
    expect((await list(url, { host })).status).toBe(status)
  })

  test("the health route answers for any host", async () => {
    const { at } = await serve({ http: { healthPath: "/up" } })
    const answer = await send(at("/up"), { method: "GET", headers: { host: "pod.example.com" } })
    expect(answer).toMatchObject({ status: 200, json: { status: "ok" } })
  })
})

describe("Origin", () => {
  const http = { allowedOrigins: ["https://App.example.com:443/", "vscode-webview://panel"] }

  test.for([APP, "vscode-webview://panel"])(
    "%s, which is listed, is served with CORS",
    async (origin) => {
      const { status, headers } = await send((await serve({ http })).url, {
        headers: { origin },
        body: initialize(),
      })
      expect(status).toBe(200)
      expect(headers).toMatchObject({ "access-control-allow-origin": origin, vary: "origin" })
      expect(headers["access-control-expose-headers"]).toContain("mcp-session-id")
    },
  )

  test.for(["https://other.example.com", "http://app.example.com", "null", ""])(
    "%j gets 403 on every method, and no CORS",
    async (origin) => {
      const { url } = await serve({ http })
      const { id } = await openSession(url)
      for (const method of ["POST", "GET", "DELETE", "OPTIONS"]) {
        const { status, headers } = await send(url, {
          method,
          headers: { origin, "mcp-session-id": id },
        })
        expect([status, headers["access-control-allow-origin"]]).toEqual([403, undefined])
      }
    },
  )

  test("a preflight allows the headers that it asks for, and needs no token", async () => {
    const { url } = await serve({
      http: { ...http, authorization: {} },
      hooks: { verifyToken: () => undefined },
    })
    const asked = "authorization, mcp-param-region"
    const answer = await send(url, {
      method: "OPTIONS",
      headers: { origin: APP, "access-control-request-headers": asked },
    })
    expect(answer).toMatchObject({
      status: 204,
      headers: { "access-control-allow-origin": APP, "access-control-allow-headers": asked },
    })
    expect(await list(url, { origin: APP })).toMatchObject({
      status: 401,
      headers: { "access-control-allow-origin": APP },
    })
  })

  test("with no list, only a local server's own origin passes", async () => {
    const { url } = await serve({ http: { allowedHosts: ["mcp.example.com"] } })
    expect((await list(url, { origin: new URL(url).origin })).status).toBe(200)
    expect((await list(url, { origin: "http://127.0.0.1:1" })).status).toBe(403)
    expect(
      (await list(url, { host: "mcp.example.com", origin: "http://mcp.example.com" })).status,
    ).toBe(403)
    const listed = await serve({ http })
    expect((await list(listed.url, { origin: new URL(listed.url).origin })).status).toBe(403)
  })
})

describe("limits", () => {
  const limits = { requestBytes: 2000, depth: 8 }
  const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth))
  const call = (value) => rpc("tools/call", { name: "echo", arguments: { value } }, 7)
  const ofSize = (size) => JSON.stringify(call("x".repeat(size - JSON.stringify(call("")).length)))

  test.for([
    [
      "too large",
      ofSize(2001),
      {},
      413,
      { error: { message: "The request is larger than 2000 bytes" } },
    ],
    [
      "too large, in chunks",
      ofSize(2001),
      { "transfer-encoding": "chunked" },
      413,
      { error: { code: -32600 } },
    ],
    [
      "too deep",
      call(nested(6)),
      {},
      400,
      { id: 7, error: { message: "The request is nested deeper than 8 levels" } },
    ],
    [
      "not UTF-8",
      Buffer.from(JSON.stringify(call("é")), "latin1"),
      {},
      400,
      { id: 7, error: { code: -32700, message: "The request is not UTF-8" } },
    ],
    [
      "not JSON",
      '{"jsonrpc":',
      {},
      400,
      { id: null, error: { code: -32700, message: "The request is not JSON" } },
    ],
    ["empty", "", {}, 400, { error: { code: -32700 } }],
    [
      "a batch of 101",
      Array(101).fill({}),
      {},
      400,
      { error: { message: "The batch has more than 100 messages" } },
    ],
    [
      "not marked as JSON",
      call(1),
      { "content-type": "text/plain" },
      415,
      { error: { code: -32600 } },
    ],
  ])(
    "a request that is %s is refused, and its session goes on",
    async ([, body, headers, status, json]) => {
      const session = await openSession((await serve({ limits })).url)
      expect(await session.post(body, headers)).toMatchObject({ status, json })
      expect((await session.request("ping")).json.result).toEqual({})
    },
  )

  test("a request at the limits passes, as does one with a byte-order mark", async () => {
    const session = await openSession((await serve({ limits })).url)
    for (const body of [
      ofSize(2000),
      call(nested(5)),
      `\uFEFF${JSON.stringify(call("[[[[[[[[["))}`,
    ]) {
      expect(textOf(await session.post(body))).toMatch(/^\{"value":/)
    }
  })

  test("fetch is told of the limit while it is still sending", async () => {
    const { url } = await serve()
    const answer = await fetch(url, { method: "POST", body: Buffer.alloc(20_000_000) })
    expect((await answer.json()).error.message).toContain("larger than")
  })

  test("50 MB is refused on its Content-Length, before any of it is sent", async () => {
    const { url } = await serve()
    expect((await send(url, { headers: { "content-length": 50_000_000 } })).status).toBe(413)
  })
})

describe("start-up", () => {
  test("strings take their values from the environment", async ({ onTestFinished }) => {
    onTestFinished(() => vi.unstubAllEnvs())
    vi.stubEnv("SHOP_DOMAIN", "example.com").stubEnv("SHOP_KEY", "")
    const { url } = await serve({ http: { allowedHosts: ["mcp.${SHOP_DOMAIN}"] } })
    expect((await list(url, { host: "mcp.example.com" })).status).toBe(200)
    await expect(
      serve({ http: { stateKey: "${SHOP_KEY}", allowedHosts: ["${SHOP_HOST}"] } }),
    ).rejects.toThrow("not set: SHOP_KEY, SHOP_HOST")
  })

  test.for([
    [{ allowedHosts: ["https://mcp.example.com"] }, "allowedHosts takes names"],
    [{ allowedOrigins: ["*"] }, "allowedOrigins takes origins"],
    [{ allowedOrigins: [`${APP}/page`] }, "allowedOrigins takes origins"],
    [{ endpoints: [{ path: "/:tenant" }] }, "must start with /"],
    [{ endpoints: [{ path: "/mcp" }, { path: "/MCP/" }] }, '"/MCP/" is used twice'],
    [{ healthPath: "/mcp" }, '"/mcp" is used twice'],
  ])("%j stops it", async ([http, message]) => {
    await expect(serve({ http })).rejects.toThrow(message)
  })

  test("a port that is taken is named", async () => {
    const { port } = new URL((await serve()).url)
    const address = { host: "127.0.0.1", port: Number(port) }
    await expect(serve({ address })).rejects.toThrow(`address already in use 127.0.0.1:${port}`)
  })
})
