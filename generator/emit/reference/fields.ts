/** A schema as a table: a row for each field, at any depth, with its type and its limits. */
import { type Json, ownValue } from "../../../templates/runtime/json.ts"
import type { NormalObject, NormalSchema } from "../../../templates/runtime/schema/normal.ts"
import { blocks, code, inline, type Row, table } from "../../markdown.ts"
import type { ResolvedSchema } from "../../resolve/schema/model.ts"

type Definitions = ResolvedSchema["definitions"]

const literal = (value: Json): string => code(JSON.stringify(value))

/** The schema, and those that hold for the same value through `$ref` and `allOf`. */
const partsOf = (schema: NormalSchema, definitions: Definitions): Array<NormalObject> => {
  const found = new Set([schema])
  for (const part of found) {
    if (typeof part === "boolean") continue
    if (part.$ref !== undefined) found.add(definitions.get(part.$ref)!.schema)
    for (const member of part.allOf ?? []) found.add(member)
  }
  return [...found].filter((part) => typeof part !== "boolean")
}

/** For display only: where parts disagree, the outer one is shown. */
const flattened = (schema: NormalSchema, definitions: Definitions): NormalObject =>
  typeof schema === "object" && schema.$ref === undefined && !schema.allOf
    ? schema
    : Object.assign({}, ...partsOf(schema, definitions).toReversed())

const alternativesOf = (schema: NormalObject): ReadonlyArray<NormalSchema> =>
  schema.oneOf ?? schema.anyOf ?? []

/** Deeper than this, the rows below say more than a phrase could. It also ends a recursion. */
const DEEPEST_TYPE = 3

const typeOf = (schema: NormalSchema, definitions: Definitions, depth = 0): string => {
  if (schema === false) return "not allowed"
  const flat = flattened(schema, definitions)
  const values = flat.const === undefined ? flat.enum : [flat.const]
  if (values) return values.map(literal).join(" or ")
  const inner = (child: NormalSchema): string =>
    depth < DEEPEST_TYPE ? typeOf(child, definitions, depth + 1) : "…"
  const arrayType = (): string => {
    if (flat.prefixItems) return `array (${flat.prefixItems.map(inner).join(", ")})`
    if (!flat.items) return "array"
    const items = inner(flat.items)
    return items.includes(" or ") ? `array of (${items})` : `array of ${items}`
  }
  const types =
    flat.type?.map((type) => (type === "array" ? arrayType() : type)) ??
    (flat.properties ? ["object"] : alternativesOf(flat).map(inner))
  return [...new Set(types)].join(" or ") || "any"
}

const LIMITS = [
  ["format", "format"],
  ["minimum", "at least"],
  ["exclusiveMinimum", "above"],
  ["maximum", "at most"],
  ["exclusiveMaximum", "below"],
  ["multipleOf", "a multiple of"],
  ["minLength", "length at least"],
  ["maxLength", "length at most"],
  ["pattern", "matches"],
  ["minItems", "items at least"],
  ["maxItems", "items at most"],
] as const

const limitsOf = (schema: NormalObject): string =>
  [
    ...LIMITS.flatMap(([keyword, words]) =>
      schema[keyword] === undefined ? [] : [`${words} ${code(String(schema[keyword]))}`],
    ),
    ...(schema.uniqueItems ? ["no item twice"] : []),
    ...(schema.deprecated ? ["deprecated"] : []),
  ].join(", ")

const rowsOf = ({ root, definitions }: ResolvedSchema): Array<Row> => {
  const rows: Array<Row> = []
  // A definition's fields are listed once, so a recursive or much-used one does not repeat.
  const listedAt = new Map<NormalObject, string>()

  const addField = (schema: NormalSchema, path: string, required: string): void => {
    const flat = flattened(schema, definitions)
    const earlier = [schema, flat.items ?? true]
      .flatMap((each) => partsOf(each, definitions))
      .map((part) => (part.properties ? listedAt.get(part) : undefined))
      .find((at) => at !== undefined)
    const like = earlier === undefined ? "" : `, like ${earlier ? code(earlier) : "the whole"}`
    rows.push([
      code(path),
      typeOf(schema, definitions) + like,
      required,
      flat.default === undefined ? "" : literal(flat.default),
      limitsOf(flat),
      inline(flat.description ?? flat.title ?? ""),
    ])
    addChildren(schema, path, "yes")
  }

  const addChildren = (schema: NormalSchema, path: string, whenRequired: string): void => {
    const parts = partsOf(schema, definitions).filter((part) => !listedAt.has(part))
    for (const part of parts) listedAt.set(part, path)
    const required = new Set(parts.flatMap((part) => part.required ?? []))
    const child = (name: string): string => (path === "" ? name : `${path}.${name}`)
    for (const part of parts) {
      const properties = part.properties ?? {}
      for (const name of new Set([...Object.keys(properties), ...(part.required ?? [])])) {
        const own = ownValue(properties, name)
        if (own === undefined && parts.some((other) => other.properties?.[name])) continue
        if (own === undefined && whenRequired !== "yes") continue
        addField(own ?? true, child(name), required.has(name) ? whenRequired : "no")
      }
      if (typeof part.additionalProperties === "object") {
        if (Object.keys(part.additionalProperties).length > 0) {
          addField(part.additionalProperties, child("*"), "no")
        }
      }
      if (part.items) addChildren(part.items, `${path}[]`, "yes")
      const forms = alternativesOf(part)
      const shaped = forms.filter((form) => flattened(form, definitions).properties)
      for (const form of forms) {
        const isOneOfMany = shaped.length > 1 && shaped.includes(form)
        addChildren(
          form,
          path,
          isOneOfMany ? `in form ${shaped.indexOf(form) + 1}` : "in that form",
        )
      }
    }
  }

  addChildren(root, "", "yes")
  return rows
}

/** `noun` heads the first column. A schema that is no object is first described in a sentence. */
export const fieldsOf = (noun: string, schema: ResolvedSchema): string => {
  const rows = rowsOf(schema)
  const type = typeOf(schema.root, schema.definitions)
  return blocks(
    type !== "object" && `${noun}: ${type}.`,
    table([noun, "Type", "Required", "Default", "Limits", "Description"], rows),
  )
}
