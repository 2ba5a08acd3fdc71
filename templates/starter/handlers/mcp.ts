// This file is yours. `mcpgen build` only ever adds a stub for a new entry of manifest/mcp.yaml.
import type { Handlers } from "../generated/modules/mcp/handlers.ts"

const METRES = new Map([
  ["cm", 0.01],
  ["m", 1],
  ["km", 1000],
  ["in", 0.0254],
  ["ft", 0.3048],
  ["mi", 1609.344],
])

export default {
  tools: {
    convert_length: ({ value, from, to }, ctx) => {
      const source = METRES.get(from)
      const target = METRES.get(to)
      if (source === undefined || target === undefined) {
        const unknownUnit = source === undefined ? from : to
        return ctx.fail({ unknownUnit, knownUnits: [...METRES.keys()] })
      }
      return { value: Number(((value * source) / target).toFixed(6)), unit: to }
    },
  },
} satisfies Handlers
