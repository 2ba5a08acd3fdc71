/** Starts the example with `mcpgen serve`, and shows what the official client asks and gets. */
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"

const show = (request: string, answer: unknown): void =>
  console.log(`\n> ${request}\n${JSON.stringify(answer)}`)

const client = new Client(
  { name: "demo", version: "1.0.0" },
  { versionNegotiation: { mode: "auto" } },
)
await client.connect(
  new StdioClientTransport({ command: process.execPath, args: ["dist/cli.js", "serve"] }),
)
console.log(`\nConnected to ${client.getServerVersion()?.name} over stdio.`)

const call = async (name: string, args: Record<string, unknown>): Promise<void> => {
  const { isError, structuredContent, content } = await client.callTool({ name, arguments: args })
  show(
    `${name} ${JSON.stringify(args)}`,
    structuredContent ? { structuredContent } : { isError, content },
  )
}

const { tools } = await client.listTools()
show(
  "tools/list",
  tools.map(({ name }) => name),
)
await call("save_note", { name: "trip-plan", text: "Night train to Vienna.", tags: ["travel"] })
await call("search_notes", { query: "vienna" })
await call("get_note", { name: "trip" })
await call("search_notes", { query: "vienna", limit: 0 })
await call("count_tags", {})

for (const uri of ["notebook://index", "notebook://notes/trip-plan"]) {
  show(`resources/read ${uri}`, (await client.readResource({ uri })).contents)
}
const prompt = { name: "rewrite", arguments: { name: "trip-plan", form: "checklist" } }
show(`prompts/get ${JSON.stringify(prompt)}`, (await client.getPrompt(prompt)).messages)

await call("delete_note", { name: "trip-plan" })
await client.close()
