// MCP over bare HTTP, for what an official client would not send or does not show.
import { once } from "node:events"
import { type Agent, request } from "node:http"
import { createInterface } from "node:readline"
import { text } from "node:stream/consumers"

type Fields = Record<string, unknown>
type Headers = Record<string, string | number>

interface Options {
  method?: string
  headers?: Headers
  body?: unknown
  agent?: Agent | false
}

export const POST_HEADERS = {
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
}

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` })

/** The response, once its headers are in. Unlike `fetch`, this can set Host. */
const open = async (url: string, { method = "POST", headers, body, agent = false }: Options) => {
  const sent = request(url, { method, agent, headers: { ...POST_HEADERS, ...headers } })
  const isRaw = body === undefined || typeof body === "string" || body instanceof Uint8Array
  const [response] = await once(sent.end(isRaw ? body : JSON.stringify(body)), "response")
  // A refusal may close the connection while the body is still going out.
  sent.on("error", () => {})
  return response
}

/** `json` is the body, or the last event of a stream. */
export const send = async (url: string, options: Options = {}) => {
  const response = await open(url, options)
  const body = await text(response)
  const isStream = response.headers["content-type"]?.includes("event-stream")
  const last = isStream ? body.match(/(?<=^data: ).*/gm)?.at(-1) : body
  return {
    status: response.statusCode,
    headers: response.headers,
    json: last ? JSON.parse(last) : undefined,
  }
}

/** A stream's messages: `next` gives one, or `undefined` at the end. */
export const events = async (url: string, options: Options) => {
  const response = await open(url, options)
  const lines = createInterface({ input: response })[Symbol.asyncIterator]()
  const next = async (): Promise<Fields | undefined> => {
    const { done, value } = await lines.next()
    if (done) return undefined
    return value.startsWith("data: ") ? JSON.parse(value.slice("data: ".length)) : next()
  }
  return {
    status: response.statusCode,
    headers: response.headers,
    next,
    close: () => response.destroy(),
  }
}

export const rpc = (method: string, params = {}, id = 1) => ({ jsonrpc: "2.0", id, method, params })

/** The options that send one request on 2026-07-28. */
export const stateless = (
  method: string,
  params: Fields = {},
  headers: Headers = {},
  capabilities = {},
) => {
  const name = String(params.name ?? params.uri ?? "")
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": capabilities,
  }
  return {
    headers: {
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": method,
      ...(name && { "mcp-name": name }),
      ...headers,
    },
    body: rpc(method, { ...params, _meta }),
  }
}

export const initialize = (protocolVersion = "2025-11-25", name = "test") =>
  rpc("initialize", { protocolVersion, capabilities: {}, clientInfo: { name, version: "1" } })

/** Each method takes headers that replace the session's own. */
export const openSession = async (
  url: string,
  {
    headers: given = {},
    version = "2025-11-25",
    agent = false,
  }: Options & { version?: string } = {},
) => {
  const opened = await send(url, { headers: given, body: initialize(version), agent })
  if (opened.status !== 200) throw new Error(`initialize: ${JSON.stringify(opened.json)}`)
  const id = opened.headers["mcp-session-id"]
  const own = { ...given, "mcp-session-id": id, "mcp-protocol-version": version }
  const post = (body: unknown, headers = {}) =>
    send(url, { headers: { ...own, ...headers }, body, agent })
  await post({ jsonrpc: "2.0", method: "notifications/initialized" })
  return {
    id,
    result: opened.json.result,
    post,
    request: (method: string, params = {}, headers = {}) => post(rpc(method, params), headers),
    listen: (headers = {}) => events(url, { method: "GET", headers: { ...own, ...headers } }),
    end: (headers = {}) => send(url, { method: "DELETE", headers: { ...own, ...headers }, agent }),
  }
}

export const textOf = ({ json }: Awaited<ReturnType<typeof send>>) => json.result.content[0].text
