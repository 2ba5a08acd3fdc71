import type { Handlers } from "../generated/modules/mcp/handlers.ts"
import { INDEX_URI, missing, names, notes, uriOf } from "./lib/notebook.ts"

const namesStartingWith = (typed: string): Array<string> =>
  names().filter((name) => name.startsWith(typed))

export default {
  tools: {
    save_note: async (note, ctx) => {
      notes.set(note.name, note)
      await ctx.resourceUpdated(uriOf(note.name))
      await ctx.resourceUpdated(INDEX_URI)
      return { uri: uriOf(note.name) }
    },
    get_note: ({ name }, ctx) => notes.get(name) ?? ctx.fail(missing(name)),
    search_notes: ({ query, limit }) => {
      const words = query.toLowerCase().split(/\s+/)
      const found = [...notes.values()].filter(({ name, text, tags }) => {
        const content = [name, text, ...tags].join("\n").toLowerCase()
        return words.every((word) => content.includes(word))
      })
      return { notes: found.slice(0, limit), total: found.length }
    },
  },
  resources: {
    index: () => names(),
  },
  resourceTemplates: {
    note: ({ name }, ctx) => notes.get(name)?.text ?? ctx.notFound(),
  },
  completions: {
    note: { name: namesStartingWith },
    rewrite: { name: namesStartingWith },
  },
} satisfies Handlers
