/** Turns the content that a handler gives into MCP's. What is malformed throws, and so is a defect. */
import * as McpSchema from "effect/ai/McpSchema"
import * as Base64 from "effect/encoding/Base64"
import * as Result from "effect/Result"
import type { Binary, ContentBlock, ResourcePart } from "../handlers/content.ts"

export type Part = McpSchema.ReadResourceResult["contents"][number]

const bytesOf = (binary: Binary): Uint8Array =>
  typeof binary === "string" ? Result.getOrThrow(Base64.decode(binary)) : binary

export const textBlock = (text: string): McpSchema.ContentBlock => ({ type: "text", text })

export const toPart = (part: ResourcePart & { readonly uri: string }): Part =>
  "text" in part
    ? McpSchema.TextResourceContents.make(part)
    : McpSchema.BlobResourceContents.make({ ...part, blob: bytesOf(part.blob) })

export const toBlock = (block: string | ContentBlock): McpSchema.ContentBlock => {
  if (typeof block === "string") return textBlock(block)
  switch (block?.type) {
    case "text":
      return McpSchema.TextContent.make(block)
    case "image":
      return McpSchema.ImageContent.make({ ...block, type: "image", data: bytesOf(block.data) })
    case "audio":
      return McpSchema.AudioContent.make({ ...block, type: "audio", data: bytesOf(block.data) })
    case "resource":
      return McpSchema.EmbeddedResource.make({ ...block, resource: toPart(block.resource) })
    case "resource_link":
      return McpSchema.ResourceLink.make(block)
    default:
      throw new TypeError("The handler gave neither a string nor a content block.")
  }
}

/** Links came with 2025-06-18, and audio with 2025-03-26. Versions are dates, so they sort as text. */
export const downgrade = (
  block: McpSchema.ContentBlock,
  version: string,
): McpSchema.ContentBlock => {
  if (block.type === "resource_link" && version < "2025-06-18") {
    const text = [`${block.title ?? block.name}: ${block.uri}`, block.description]
    return { type: "text", text: text.filter(Boolean).join("\n"), annotations: block.annotations }
  }
  if (block.type === "audio" && version < "2025-03-26") {
    const resource = { uri: "attachment:audio", mimeType: block.mimeType, blob: block.data }
    return { type: "resource", resource, annotations: block.annotations }
  }
  return block
}
