/** What a running server costs: its start, a call and a list. */
import assert from "node:assert/strict"
import { CALL } from "./lib/catalog.ts"
import { type Connection, connectTo, type Transport } from "./lib/client.ts"
import { ours, peer } from "./lib/contenders.ts"
import type { Cost } from "./lib/process.ts"
import { compare } from "./lib/table.ts"

const SIZE = 117
const FLOOR = "Node echo"

const FILES = {
  mcpgen: () => ours(SIZE),
  "mcpgen, 1 tool": () => ours(1),
  "mcpgen, 1,000 tools": () => ours(1000),
  "mcpgen, 1,170 tools": () => ours(1170),
  "SDK v2": () => peer("sdk", SIZE),
  "SDK v2, bundled": () => peer("sdk", SIZE, true),
  "SDK v2, JSON Schema": () => peer("sdkJsonSchema", SIZE),
  fastmcp: () => peer("fastmcp", SIZE),
  "Effect by hand": () => peer("effect", SIZE),
  [FLOOR]: () => peer("echo", SIZE),
}

type Name = keyof typeof FILES

const built = new Map<Name, string>()

const fileOf = async (name: Name): Promise<string> =>
  built.get(name) ?? built.set(name, await FILES[name]()).get(name)!

const list = async ({ request }: Connection): Promise<void> =>
  assert.ok((await request("tools/list")).result!.tools!.length >= SIZE)

const call = async ({ request }: Connection): Promise<void> =>
  assert.equal((await request("tools/call", CALL)).result?.structuredContent?.owner, "octo")

const assertValidates = async ({ request }: Connection): Promise<void> => {
  const invalid = { ...CALL, arguments: { ...CALL.arguments, perPage: 101 } }
  assert.equal((await request("tools/call", invalid)).result?.structuredContent, undefined)
}

export const start = async (): Promise<void> => {
  const names: Array<Name> = ["mcpgen", "mcpgen, 1,170 tools", "SDK v2", "SDK v2, bundled"]
  names.push("SDK v2, JSON Schema", "fastmcp", "Effect by hand", FLOOR)
  const contenders: Record<string, () => Promise<Cost>> = {}
  for (const name of names) {
    const file = await fileOf(name)
    contenders[name] = async () => {
      const server = await connectTo(file, "stdio")
      await list(server)
      return server.costSoFar().finally(server.stop)
    }
  }
  await compare("Start to the first tools/list", { rounds: 15 }, contenders)
}

/** The cost of one request, in a server that has warmed up on twenty rounds of them. */
const perRequest = async (
  title: string,
  transport: Transport,
  [work, times]: [(server: Connection) => Promise<void>, number],
  names: ReadonlyArray<Name>,
): Promise<void> => {
  const servers: Array<Connection> = []
  const contenders: Record<string, () => Promise<Cost>> = {}
  try {
    for (const name of names) {
      const server = await connectTo(await fileOf(name), transport)
      servers.push(server)
      if (name !== FLOOR) await assertValidates(server)
      for (let done = 0; done < times * 20; done++) await work(server)
      contenders[name] = async () => {
        const before = await server.costSoFar()
        for (let done = 0; done < times; done++) await work(server)
        const { cpuMs, wallMs, peakMb } = await server.costSoFar()
        return {
          cpuMs: (cpuMs - before.cpuMs) / times,
          wallMs: (wallMs - before.wallMs) / times,
          peakMb,
        }
      }
    }
    await compare(title, { rounds: 31, unit: "µs" }, contenders)
  } finally {
    await Promise.all(servers.map(({ stop }) => stop()))
  }
}

const SDKS = ["SDK v2", "SDK v2, JSON Schema"] as const
const ALL_PEERS = [...SDKS, "fastmcp", "Effect by hand", FLOOR] as const

export const stdio = (): Promise<void> =>
  perRequest(
    "A call on stdio",
    "stdio",
    [call, 400],
    ["mcpgen", "mcpgen, 1 tool", "mcpgen, 1,000 tools", ...ALL_PEERS],
  )

export const http = async (): Promise<void> => {
  await perRequest("A stateless HTTP call", "stateless", [call, 250], ["mcpgen", ...SDKS, FLOOR])
  const names = ["mcpgen", ...SDKS, "fastmcp", FLOOR] as const
  await perRequest("An HTTP call in a session", "session", [call, 250], names)
}

export const lists = (): Promise<void> =>
  perRequest("tools/list on stdio", "stdio", [list, 30], ["mcpgen", ...ALL_PEERS])
