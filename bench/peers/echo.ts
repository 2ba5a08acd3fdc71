/** The floor: it parses and answers, and checks nothing. */
import { createInterface } from "node:readline"
import { json } from "node:stream/consumers"
import tools from "tools:json"
import { answer, port } from "./common.ts"

interface Message {
  readonly id?: number
  readonly method: string
  readonly params: { readonly arguments?: unknown }
}

const reply = ({ id, method, params }: Message): string => {
  const result =
    method === "tools/list" ? { tools } : { structuredContent: answer(params?.arguments ?? {}) }
  return id === undefined ? "" : `${JSON.stringify({ jsonrpc: "2.0", id, result })}\n`
}

if (port === undefined) {
  createInterface(process.stdin).on("line", (line) => process.stdout.write(reply(JSON.parse(line))))
} else {
  const { createServer } = await import("node:http")
  createServer(async (request, response) => {
    response.end(reply((await json(request)) as Message))
  }).listen(port, "127.0.0.1")
}
