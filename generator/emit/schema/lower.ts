/** Turns a normal schema into a shape that accepts exactly the same values. */
import { type Json, ownValue } from "../../../templates/runtime/json.ts"
import type {
  JsonType,
  NormalObject,
  NormalSchema,
} from "../../../templates/runtime/schema/normal.ts"
import { matchesPattern } from "../../../templates/runtime/schema/compare.ts"
import { defaultOf, hasDefaults } from "./defaults.ts"
import {
  ARRAY_CHECKS,
  ANNOTATIONS,
  hasAny,
  IN_PLACE,
  isBare,
  isTyped,
  type Keyword,
  MEMBERS,
  NUMBER_CHECKS,
  OBJECT_CHECKS,
  omit,
  pick,
  STRING_CHECKS,
} from "./keywords.ts"
import type { Scope } from "./scope.ts"
import {
  type FieldShape,
  intersectionOf,
  NEVER,
  type Shape,
  unionOf,
  UNKNOWN,
  widthOf,
} from "./shape.ts"
import {
  EVERY_TYPE,
  isSubset,
  namesOf,
  TYPE_SETS,
  typeOfValue,
  type TypeSet,
  typesOf,
  typesOfDefinition,
} from "./typeSets.ts"

export interface Context {
  readonly scope: Scope
  /** Whether absent properties get their defaults here. */
  readonly fill: boolean
}

/** Keywords that a default could make true or false, though they are about the value as sent. */
const SEE_DEFAULTS: ReadonlyArray<Keyword> = ["uniqueItems", "const", "enum", ...OBJECT_CHECKS]

const OWN: ReadonlyArray<Keyword> = [
  "required",
  ...MEMBERS,
  ...STRING_CHECKS,
  ...NUMBER_CHECKS,
  ...ARRAY_CHECKS,
  ...OBJECT_CHECKS,
]

/** Any other keyword, such as `if`, `not` or `contains`, is left to a guard. */
const SHAPED: ReadonlyArray<Keyword> = [
  "type",
  "$ref",
  "allOf",
  "anyOf",
  "oneOf",
  ...OWN,
  ...ANNOTATIONS,
]

/** TypeScript multiplies an intersection of unions out, and gives up at 100,000 members. */
const MAX_WIDTH = 2000

const objectShape = (schema: NormalObject, context: Context): Shape => {
  const { properties = {}, patternProperties = {}, additionalProperties } = schema
  const required = new Set(schema.required)
  const patterns = Object.entries(patternProperties)
  const undeclared = (name: string): NormalSchema =>
    patterns.some(([pattern]) => matchesPattern(name, pattern)) || (additionalProperties ?? true)
  const fields = [...new Set([...Object.keys(properties), ...required])].map((name): FieldShape => {
    const property = ownValue(properties, name) ?? undeclared(name)
    return {
      name,
      shape: shapeOf(property, context),
      required: required.has(name),
      default: context.fill && !required.has(name) ? defaultOf(property, context.scope) : undefined,
      schema: property,
    }
  })
  // An object that says nothing of its properties is a record; else nothing could be read from it.
  const others =
    additionalProperties ?? (hasAny(schema, ["properties", "required"]) ? undefined : true)
  return {
    kind: "object",
    fields,
    patterns: patterns.map(([pattern, value]) => [pattern, shapeOf(value, context)]),
    others: others === undefined ? undefined : shapeOf(others, context),
    checks: pick(schema, OBJECT_CHECKS),
  }
}

const arrayShape = (schema: NormalObject, context: Context): Shape => {
  const { prefixItems = [], items = true, minItems = 0, maxItems = Infinity } = schema
  const isFull = prefixItems.length > 0 && maxItems === prefixItems.length
  const implied: Array<Keyword> = []
  if (minItems <= prefixItems.length) implied.push("minItems")
  if (isFull) implied.push("maxItems")
  return {
    kind: "array",
    prefix: prefixItems.map((item, index) => ({
      shape: shapeOf(item, context),
      required: index < minItems,
    })),
    items: isFull ? NEVER : shapeOf(items, context),
    checks: omit(pick(schema, ARRAY_CHECKS), implied),
  }
}

const shapeOfType = (type: JsonType, schema: NormalObject, context: Context): Shape => {
  switch (type) {
    case "object":
      return objectShape(schema, context)
    case "array":
      return arrayShape(schema, context)
    case "string":
      return { kind: type, checks: pick(schema, STRING_CHECKS) }
    case "number":
    case "integer":
      return { kind: type, checks: pick(schema, NUMBER_CHECKS) }
    default:
      return { kind: type }
  }
}

/** The shape of a schema's own keywords: those that apply no other schema to the same value. */
const ownShape = (schema: NormalObject, types: TypeSet, context: Context): Shape =>
  types === EVERY_TYPE && !hasAny(schema, OWN)
    ? UNKNOWN
    : unionOf(
        namesOf(types).map((type) => shapeOfType(type, schema, context)),
        false,
      )

const areDisjoint = (members: ReadonlyArray<NormalSchema>, scope: Scope): boolean => {
  let seen = 0
  return members.every((member) => {
    const types = typesOf(member, scope)
    const isNew = (seen & types) === 0
    seen |= types
    return isNew
  })
}

/** A schema that the same value must satisfy, and the shape of that. */
type Part = readonly [schema: NormalSchema, shape: Shape | undefined]

/** A part has no shape where one would say nothing of the type: a guard is then easier to read. */
const appliedParts = (schema: NormalObject, types: TypeSet, context: Context): Array<Part> => {
  const parts = (schema.allOf ?? [])
    .filter((member) => !isBare(member))
    .map((member): Part => {
      const tells = isTyped(member) || (typeof member !== "boolean" && hasAny(member, OWN))
      return [member, tells ? shapeOf(member, context, types) : undefined]
    })
  for (const keyword of ["anyOf", "oneOf"] as const) {
    const members = schema[keyword]
    if (members === undefined) continue
    const exclusive = keyword === "oneOf" && !areDisjoint(members, context.scope)
    const shapes = members.some(isTyped)
      ? members.map((member) => shapeOf(member, { ...context, fill: false }, types))
      : undefined
    parts.push([pick(schema, [keyword]), shapes && unionOf(shapes, exclusive)])
  }
  return parts
}

const guarded = (shape: Shape, keywords: NormalObject): Shape =>
  shape.kind === "never" || Object.keys(keywords).length === 0
    ? shape
    : { kind: "guarded", shape, keywords }

const combinedShape = (schema: NormalObject, types: TypeSet, context: Context): Shape => {
  const { scope, fill } = context
  const shapes: Array<Shape> = []
  let isTypeChecked = false
  if (schema.$ref !== undefined) {
    const definition = scope.definition(schema.$ref)
    const filled = fill && hasDefaults(definition.schema, scope)
    shapes.push({ kind: "reference", definition, filled })
    isTypeChecked = isSubset(typesOfDefinition(schema.$ref, scope), types)
  }
  const unshaped: Array<NormalSchema> = []
  let width = 1
  for (const [part, shape] of appliedParts(schema, types, context)) {
    const isTooWide = shape !== undefined && width > 1 && width * widthOf(shape) > MAX_WIDTH
    if (shape === undefined || (isTooWide && !(fill && hasDefaults(part, scope)))) {
      unshaped.push(part)
      continue
    }
    shapes.push(shape)
    width *= widthOf(shape)
    isTypeChecked = true
  }
  if (!isTypeChecked || hasAny(schema, OWN)) shapes.unshift(ownShape(schema, types, context))
  const guards = omit(schema, SHAPED)
  const [only] = unshaped
  if (only === undefined) return guarded(intersectionOf(shapes), guards)
  const isAlone =
    unshaped.length === 1 && typeof only !== "boolean" && Object.keys(guards).length === 0
  return guarded(intersectionOf(shapes), isAlone ? only : { ...guards, allOf: unshaped })
}

/** Drops what asserts nothing, and rewrites `unevaluated*` where no other schema can evaluate. */
const simplified = (schema: NormalObject, scope: Scope): NormalObject => {
  const { propertyNames, unevaluatedProperties, unevaluatedItems, format } = schema
  const idle: Array<Keyword> = []
  if (format !== undefined && !scope.asserts(format)) idle.push("format")
  if (schema.uniqueItems === false) idle.push("uniqueItems")
  if (propertyNames !== undefined && isBare(propertyNames)) {
    if (isSubset(TYPE_SETS.string, typesOf(propertyNames, scope))) idle.push("propertyNames")
  }
  let result = schema
  if (unevaluatedProperties !== undefined && !hasAny(schema, IN_PLACE)) {
    result = { additionalProperties: unevaluatedProperties, ...result }
    idle.push("unevaluatedProperties")
  }
  if (unevaluatedItems !== undefined && !hasAny(schema, [...IN_PLACE, "contains"])) {
    result = { items: unevaluatedItems, ...result }
    idle.push("unevaluatedItems")
  }
  return idle.length === 0 ? result : omit(result, idle)
}

const literalsOf = (schema: NormalObject, types: TypeSet, scope: Scope): Array<Json> => {
  const listed = schema.const === undefined ? (schema.enum ?? []) : [schema.const]
  const others = omit(schema, [schema.const === undefined ? "enum" : "const"])
  const isUnconditional = isBare(others)
  return [...new Set(listed)].filter(
    (value) =>
      isSubset(typeOfValue(value), types) && (isUnconditional || scope.accepts(others, value)),
  )
}

/** The shape of the values that satisfy `written` and have one of the types `within`. */
export const shapeOf = (written: NormalSchema, context: Context, within = EVERY_TYPE): Shape => {
  const { scope, fill } = context
  const types = within & typesOf(written, scope)
  if (types === 0) return NEVER
  const schema = typeof written === "boolean" ? {} : simplified(written, scope)
  if (fill && hasAny(schema, SEE_DEFAULTS) && hasDefaults(schema, scope)) {
    return guarded(shapeOf(omit(schema, SEE_DEFAULTS), context, types), pick(schema, SEE_DEFAULTS))
  }
  if (hasAny(schema, ["const", "enum"])) {
    const values = literalsOf(schema, types, scope)
    return values.length === 0 ? NEVER : { kind: "literals", values }
  }
  // What is left unevaluated depends on every other keyword, so the guard must see them all.
  if (hasAny(schema, ["unevaluatedProperties", "unevaluatedItems"])) {
    const shape = combinedShape(schema, types, context)
    return guarded(shape.kind === "guarded" ? shape.shape : shape, schema)
  }
  return combinedShape(schema, types, context)
}
