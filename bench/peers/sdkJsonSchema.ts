/** The official SDK with the catalog's own JSON Schemas. */
import { fromJsonSchema } from "@modelcontextprotocol/server"
import tools from "tools:json"
import { serve } from "./sdkServer.ts"

await serve(
  tools.map(({ inputSchema, outputSchema, ...tool }) => ({
    ...tool,
    inputSchema: fromJsonSchema(inputSchema),
    ...(outputSchema && { outputSchema: fromJsonSchema(outputSchema) }),
  })),
)
