/** Keeps each list in the catalog's order, where Effect keeps the order of first registration. */
import * as Effect from "effect/Effect"
import type { Kind } from "../catalog/entries.ts"
import type { Amendments } from "./amendment.ts"
import type { ServedView } from "./view.ts"

type Item = Readonly<Record<string, string>>
type Page = Readonly<Record<string, ReadonlyArray<Item>>>

export const listAmendments = ({ serving }: ServedView["Service"]): Amendments => {
  const ordered =
    (kind: Kind, list: string, field: string) =>
    (params: unknown, next: (params: unknown) => Effect.Effect<Page, unknown>) =>
      Effect.map(next(params), (page) => {
        const items = new Map(page[list]?.map((item) => [item[field], item] as const))
        const own = [...serving.entries()[kind].keys()].map((key) => items.get(key)).filter(Boolean)
        return { ...page, [list]: [...new Set([...own, ...items.values()])] }
      })
  return {
    "tools/list": ordered("tool", "tools", "name"),
    "resources/list": ordered("resource", "resources", "uri"),
    "resources/templates/list": ordered("resourceTemplate", "resourceTemplates", "uriTemplate"),
    "prompts/list": ordered("prompt", "prompts", "name"),
  }
}
