import { readFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import type { Handlers } from "../generated/modules/mcp/handlers.ts"

const image = {
  type: "image",
  mimeType: "image/png",
  data: readFileSync("manifest/pixel.png"),
} as const
const audio = {
  type: "audio",
  mimeType: "audio/wav",
  data: readFileSync("manifest/silence.wav"),
} as const

let touches = 0

export default {
  tools: {
    test_simple_text: () => "This is a simple text response for testing.",
    test_image_content: () => image,
    test_audio_content: () => audio,
    test_embedded_resource: () => ({
      type: "resource",
      resource: {
        uri: "test://embedded-resource",
        mimeType: "text/plain",
        text: "This is an embedded resource content.",
      },
    }),
    test_multiple_content_types: () => [
      { type: "text", text: "Multiple content types test:" },
      image,
      {
        type: "resource",
        resource: {
          uri: "test://mixed-content-resource",
          mimeType: "application/json",
          text: JSON.stringify({ test: "data", value: 123 }),
        },
      },
    ],
    test_error_handling: (_input, ctx) =>
      ctx.fail("This tool intentionally returns an error for testing"),
    test_tool_with_progress: async (_input, ctx) => {
      for (const progress of [0, 50, 100]) {
        ctx.progress(progress, 100)
        await sleep(50)
      }
      return "Done."
    },
    test_tool_with_logging: async (_input, ctx) => {
      for (const message of [
        "Tool execution started",
        "Tool processing data",
        "Tool execution completed",
      ]) {
        ctx.log("info", message)
        await sleep(50)
      }
      return "Done."
    },
    test_logging_tool: (_input, ctx) => {
      ctx.log("error", "Only a client that names a level hears this on 2026-07-28.")
      return "Done."
    },
    test_trigger_tool_change: (_input, ctx) => {
      ctx.listChanged("tools")
      return "Announced."
    },
    test_trigger_prompt_change: (_input, ctx) => {
      ctx.listChanged("prompts")
      return "Announced."
    },
    touch_watched_resource: (_input, ctx) => {
      touches++
      ctx.resourceUpdated("test://watched-resource")
      return "Touched."
    },
    test_custom_headers: ({ region }) => region,
    json_schema_2020_12_tool: (contact) => JSON.stringify(contact),
  },
  resources: {
    watched: () => ({ touches }),
  },
  resourceTemplates: {
    data: ({ id }) => ({ id, templateTest: true, data: `Data for ID: ${id}` }),
  },
  completions: {
    test_prompt_with_arguments: {
      arg1: (typed) => ["paris", "park", "party"].filter((word) => word.startsWith(typed)),
    },
  },
} satisfies Handlers
