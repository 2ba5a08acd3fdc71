/** Makes arguments that a schema refuses, by spoiling valid ones in one place. */
import { isJsonObject, type Json, type JsonObject } from "../../../../templates/runtime/json.ts"
import type { NormalObject, NormalSchema } from "../../../../templates/runtime/schema/normal.ts"
import type { InvalidSample, ResolvedSchema } from "../model.ts"
import { problemsOf, type ValidationOptions } from "../validate.ts"
import { validSample } from "./valid.ts"

export interface InvalidOptions extends ValidationOptions {
  readonly coerce: boolean
}

/** Coercion repairs none of these: there is no null, and no string that reads as JSON. */
const WRONG_VALUES: ReadonlyArray<Json> = [
  12345,
  "not valid",
  -12345.5,
  true,
  [],
  [[]],
  {},
  { wrong: {} },
]

const UNDECLARED = "undeclared"

/** The schemas that apply to the value whatever it is, or else all that may apply. */
const partsOf = (
  { root, definitions }: ResolvedSchema,
  which: "certain" | "possible",
): Array<NormalObject> => {
  const parts = new Set<NormalSchema | undefined>([root])
  for (const part of parts) {
    if (typeof part !== "object") continue
    const { $ref, allOf = [], anyOf = [], oneOf = [] } = part
    const branches =
      which === "possible" ? [...anyOf, ...oneOf, part.then, part.else, part.not] : []
    for (const inner of [...allOf, ...branches]) parts.add(inner)
    if ($ref !== undefined) parts.add(definitions.get($ref)!.schema)
  }
  return [...parts].filter((part) => typeof part === "object")
}

const namesIn = (parts: ReadonlyArray<NormalObject>): Set<string> =>
  new Set(
    parts.flatMap(({ required = [], properties = {} }) => [
      ...required,
      ...Object.keys(properties),
    ]),
  )

function* spoiled(
  schema: ResolvedSchema,
  valid: JsonObject,
  options: InvalidOptions,
): Generator<JsonObject> {
  const names = namesIn(partsOf(schema, "possible"))
  const wrongValues = options.coerce ? WRONG_VALUES : [...WRONG_VALUES, null]
  for (const name of [...names, UNDECLARED]) {
    for (const value of wrongValues) yield { ...valid, [name]: value }
    yield Object.fromEntries(Object.entries(valid).filter(([key]) => key !== name))
  }
  yield {}
  // What is left are rules that a plain wrong value does not reach, such as a pattern's.
  for (const part of partsOf(schema, "possible")) {
    for (const pattern of Object.keys(part.patternProperties ?? {})) {
      const name = validSample({ ...schema, root: { type: ["string"], pattern } }, options)
      if (typeof name === "string") yield* wrongValues.map((value) => ({ ...valid, [name]: value }))
    }
  }
  yield Object.fromEntries([...names].map((name) => [name, true]))
}

/** `undefined` when no object is found that the schema refuses, as for `{ type: "object" }`. */
export const invalidSample = (
  schema: ResolvedSchema,
  valid: Json | undefined,
  options: InvalidOptions,
): InvalidSample | undefined => {
  const certain = { ...schema, root: { allOf: partsOf(schema, "certain").map(ownMemberRules) } }
  let unnamed: InvalidSample | undefined
  for (const value of spoiled(schema, isJsonObject(valid) ? valid : {}, options)) {
    const problems = problemsOf(schema, value, options)
    if (problems.length === 0) continue
    // Only a rule that holds outside any union is sure to be the one that a refusal names.
    const field = problemsOf(certain, value, options)[0]?.path[0]
    if (typeof field === "string" && problems.every(({ path }) => path[0] === field))
      return { value, field }
    unnamed ??= { value }
  }
  return unnamed
}

const ownMemberRules = (part: NormalObject): NormalObject => {
  const {
    properties = {},
    patternProperties = {},
    required = [],
    additionalProperties = true,
  } = part
  return { properties, patternProperties, required, additionalProperties }
}
