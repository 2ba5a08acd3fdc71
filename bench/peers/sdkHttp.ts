/** The SDK over HTTP: stateless for 2026-07-28, and a transport a session for older clients. */
import { randomUUID } from "node:crypto"
import { createServer } from "node:http"
import { NodeStreamableHTTPServerTransport, toNodeHandler } from "@modelcontextprotocol/node"
import { createMcpHandler, type McpServer } from "@modelcontextprotocol/server"

export const listen = (factory: () => McpServer, port: number): void => {
  const stateless = toNodeHandler(createMcpHandler(factory))
  const sessions = new Map<unknown, NodeStreamableHTTPServerTransport>()
  const openSession = async (): Promise<NodeStreamableHTTPServerTransport> => {
    const transport: NodeStreamableHTTPServerTransport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    })
    await factory().connect(transport)
    return transport
  }
  createServer(async (request, response) => {
    const { headers } = request
    if (headers["mcp-protocol-version"] === "2026-07-28") return stateless(request, response)
    const transport = sessions.get(headers["mcp-session-id"]) ?? (await openSession())
    return transport.handleRequest(request, response)
  }).listen(port, "127.0.0.1")
}
