/** A schema seen as the value that it describes: its fields and items, each with its place. */
import type { NormalObject, NormalSchema } from "../../../templates/runtime/schema/normal.ts"
import { at, type Site } from "../../diagnostics/site.ts"
import type { ResolvedSchema } from "./model.ts"

export interface Part<Schema = NormalObject> {
  readonly schema: Schema
  readonly site: Site
}

export interface Outline {
  /** Every schema that may speak of this value, through references, branches and conditions. */
  readonly parts: ReadonlyArray<Part>
  /** By step: `.name`, `.*` for other names, `[0]`, and `[]` for other items. */
  readonly children: () => Map<string, Outline>
}

const outline = (
  starts: ReadonlyArray<Part<NormalSchema>>,
  definitions: ResolvedSchema["definitions"],
): Outline => {
  const sites = new Map<NormalObject, Site>()
  const add = (schema: NormalSchema | undefined, site: Site): void => {
    if (typeof schema === "object" && !sites.has(schema)) sites.set(schema, site)
  }
  for (const { schema, site } of starts) add(schema, site)
  for (const [schema, site] of sites) {
    const target = schema.$ref === undefined ? undefined : definitions.get(schema.$ref)
    if (target) add(target.schema, target.site)
    for (const keyword of ["allOf", "anyOf", "oneOf"] as const) {
      schema[keyword]?.forEach((member, index) => add(member, at(site, keyword, index)))
    }
    for (const keyword of ["then", "else"] as const) add(schema[keyword], at(site, keyword))
  }
  const parts = [...sites].map(([schema, site]) => ({ schema, site }))

  const children = (): Map<string, Outline> => {
    const byStep = new Map<string, Array<Part<NormalSchema>>>()
    const addChild = (step: string, schema: NormalSchema | undefined, site: Site): void => {
      if (schema !== undefined) byStep.set(step, [...(byStep.get(step) ?? []), { schema, site }])
    }
    for (const { schema, site } of parts) {
      for (const [name, property] of Object.entries(schema.properties ?? {})) {
        addChild(`.${name}`, property, at(site, "properties", name))
      }
      for (const [pattern, property] of Object.entries(schema.patternProperties ?? {})) {
        addChild(".*", property, at(site, "patternProperties", pattern))
      }
      addChild(".*", schema.additionalProperties, at(site, "additionalProperties"))
      schema.prefixItems?.forEach((item, i) => addChild(`[${i}]`, item, at(site, "prefixItems", i)))
      addChild("[]", schema.items, at(site, "items"))
    }
    return new Map([...byStep].map(([step, found]) => [step, outline(found, definitions)]))
  }
  return { parts, children }
}

export const outlineOf = ({ root, site, definitions }: ResolvedSchema): Outline =>
  outline([{ schema: root, site }], definitions)

/** Steps as a reader writes them: `author.books[].title`. */
export const pathText = (steps: ReadonlyArray<string>): string => steps.join("").replace(/^\./, "")
