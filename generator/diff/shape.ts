/** Schemas made ready for comparing: references followed, wording dropped, equal ones marked. */
import type { Json } from "../../templates/runtime/json.ts"
import { canonicalJson } from "../../templates/runtime/schema/compare.ts"
import { formats as knownFormats } from "../../templates/runtime/schema/formats.ts"
import type { NormalObject, NormalSchema } from "../../templates/runtime/schema/normal.ts"
import type { ResolvedSchema } from "../resolve/schema/model.ts"
import { problemsOf } from "../resolve/schema/validate.ts"

const SINGLE = [
  "items",
  "contains",
  "unevaluatedItems",
  "additionalProperties",
  "propertyNames",
  "unevaluatedProperties",
  "not",
  "if",
  "then",
  "else",
] as const
const LISTED = ["prefixItems", "allOf", "anyOf", "oneOf"] as const
const NAMED = ["properties", "patternProperties", "dependentSchemas"] as const
const WORDING = ["title", "description", "examples", "deprecated", "default"] as const

type Single = (typeof SINGLE)[number]
type Listed = (typeof LISTED)[number]
type Named = (typeof NAMED)[number]

/** A node of a graph, which has a cycle where the schema is recursive. `false` is `type: []`. */
export type Shape = Omit<
  NormalObject,
  Single | Listed | Named | (typeof WORDING)[number] | "$ref"
> & {
  /** Equal for shapes that say the same, in whichever order and through whichever references. */
  id: string
  readonly accepts: (value: Json) => boolean
} & { [K in Single]?: Shape } & { [K in Listed]?: ReadonlyArray<Shape> } & {
  [K in Named]?: ReadonlyMap<string, Shape>
}

export interface Side {
  readonly schema: ResolvedSchema
  /** Whether `format` is asserted. */
  readonly formats: boolean
  /** Its properties arrive as text, as a template's variables and a prompt's arguments do. */
  readonly isText?: boolean
}

export const assertsFormat = (side: Side, { format }: NormalObject): boolean =>
  side.formats && format !== undefined && Object.hasOwn(knownFormats, format)

/** Where no branch decides what is evaluated, `unevaluated` keywords mean what plainer ones do. */
const simplify = (shape: Shape): void => {
  if (!shape.unevaluatedProperties && !shape.unevaluatedItems) return
  const whole = new Set([shape])
  for (const part of whole) for (const member of part.allOf ?? []) whole.add(member)
  const parts = [...whole]
  if (parts.some((part) => part.anyOf ?? part.oneOf ?? part.if ?? part.dependentSchemas)) return
  const leavesNone = (part: Shape): boolean =>
    Boolean(part.additionalProperties ?? (part !== shape && part.unevaluatedProperties))
  if (shape.unevaluatedProperties && !parts.some(leavesNone)) {
    shape.additionalProperties = shape.unevaluatedProperties
    // The members hold anyway, so repeating their schemas only keeps their names allowed.
    for (const key of ["properties", "patternProperties"] as const) {
      const named = parts.toReversed().flatMap((part) => [...(part[key] ?? [])])
      if (named.length > 0) shape[key] = new Map(named)
    }
  }
  delete shape.unevaluatedProperties
  if (shape.allOf ?? shape.contains) return
  if (shape.unevaluatedItems) shape.items ??= shape.unevaluatedItems
  delete shape.unevaluatedItems
}

const DROPPED = new Set<string>([...WORDING, "$ref", "allOf"])

/** Adds each node to `shapes`. It works through a list, since a chain may be too long to recurse. */
const link = (side: Side, shapes: Array<Shape>): Shape => {
  const { schema, formats, isText } = side
  const linked = new Map<NormalSchema, Shape>()
  const shapeOf = (normal: NormalSchema): Shape => {
    const keywords = typeof normal === "object" ? normal : {}
    const { $ref, allOf = [] } = keywords
    const own = Object.entries(keywords).filter(([key]) =>
      key === "format" ? assertsFormat(side, keywords) : !DROPPED.has(key),
    )
    const [only, second] = [...($ref === undefined ? [] : [targetOf($ref)]), ...allOf]
    if (own.length === 0 && only !== undefined && second === undefined) return shapeOf(only)
    const shape: Shape = linked.get(normal) ?? {
      ...(normal === false ? { type: [] } : Object.fromEntries(own)),
      id: "",
      accepts: (value) => problemsOf({ ...schema, root: normal }, value, { formats }).length === 0,
    }
    linked.set(normal, shape)
    return shape
  }
  const targetOf = (id: string): NormalSchema => schema.definitions.get(id)!.schema
  const root = shapeOf(schema.root)
  for (const [normal, shape] of linked) {
    shapes.push(shape)
    if (typeof normal === "boolean") continue
    for (const key of SINGLE) if (normal[key] !== undefined) shape[key] = shapeOf(normal[key])
    for (const key of LISTED) if (normal[key]) shape[key] = normal[key].map(shapeOf)
    for (const key of NAMED) {
      const named = normal[key] && Object.entries(normal[key])
      if (named) shape[key] = new Map(named.map(([name, child]) => [name, shapeOf(child)]))
    }
    if (normal.$ref !== undefined)
      shape.allOf = [...(shape.allOf ?? []), shapeOf(targetOf(normal.$ref))]
  }
  for (const shape of linked.values()) simplify(shape)
  if (isText && root.properties) {
    const anything: Shape = { id: "", accepts: () => true }
    shapes.push(anything)
    // Whatever a client sends passes as a plain string, so a number may become one.
    const isPlain = (shape: Shape): boolean =>
      Object.keys(shape).sort().join() === "accepts,id,type" && shape.type?.join() === "string"
    root.properties = new Map(
      [...root.properties].map(([name, shape]) => [name, isPlain(shape) ? anything : shape]),
    )
  }
  return root
}

/** The same text for equal parts of a model, which are all JSON data, though not typed so. */
export const canonical = (value: unknown): string =>
  value === undefined ? "not set" : canonicalJson(value as Json)

const signatureOf = (shape: Shape): string => {
  const { type, enum: values, required, dependentRequired = {} } = shape
  const said: Record<string, unknown> = {
    ...shape,
    type: type?.toSorted(),
    enum: values?.map(canonical).sort(),
    required: required?.length ? required.toSorted() : undefined,
    dependentRequired: Object.entries(dependentRequired)
      .map(([name, needed]) => canonical([name, needed.toSorted()]))
      .sort(),
  }
  for (const key of SINGLE) said[key] = shape[key]?.id
  for (const key of LISTED) {
    const ids = shape[key]?.map(({ id }) => id)
    said[key] = key === "prefixItems" ? ids : ids?.sort()
  }
  for (const key of NAMED) {
    said[key] = shape[key] && [...shape[key]].map(([name, { id }]) => `${id} ${name}`).sort()
  }
  return canonical(said)
}

/** All start as equal, and each round parts those whose keywords or children differ. */
const markEqual = (shapes: ReadonlyArray<Shape>): void => {
  for (let kinds = 0; ;) {
    const ids = new Map<string, string>()
    for (const [index, signature] of shapes.map(signatureOf).entries()) {
      if (!ids.has(signature)) ids.set(signature, String(ids.size))
      shapes[index]!.id = ids.get(signature)!
    }
    if (ids.size === kinds) return
    kinds = ids.size
  }
}

export const shapesOf = (before: Side, after: Side): readonly [Shape, Shape] => {
  const shapes: Array<Shape> = []
  const roots = [link(before, shapes), link(after, shapes)] as const
  markEqual(shapes)
  return roots
}
