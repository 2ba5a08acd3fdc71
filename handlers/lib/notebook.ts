/** The notes. A local file has one instance a process, so both modules see the same ones. */
import type { MissingNote, Note } from "../../generated/modules/mcp/types.ts"

export const notes = new Map<string, Note>([
  ["welcome", { name: "welcome", text: "This notebook is yours to fill.", tags: ["help"] }],
])

export const INDEX_URI = "notebook://index"

export const uriOf = (name: string): string => `notebook://notes/${name}`

export const names = (): Array<string> => [...notes.keys()].sort()

export const missing = (name: string): MissingNote => {
  const words = new Set(name.split("-"))
  const similar = names().filter((other) => other.split("-").some((word) => words.has(word)))
  return { name, similar }
}
