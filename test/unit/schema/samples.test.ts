import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { invalidSample } from "../../../generator/resolve/schema/samples/invalid.ts"
import { validSample } from "../../../generator/resolve/schema/samples/valid.ts"
import { randomSchema, randomValue } from "../../support/randomSchemas.ts"
import { ajvFor, resolveSchema } from "../../support/schemas.ts"

const sampleOf = (schema, options = {}) =>
  validSample(resolveSchema(schema).resolved, { formats: true, ...options })

const object = (properties, more = {}) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  ...more,
})
const text = (more = {}) => ({ type: "string", ...more })

describe("a valid sample", () => {
  test("has what is required, or when full what is declared, and prefers the author's values", () => {
    const schema = object(
      {
        owner: text(),
        at: text({ format: "date" }),
        tag: text({ examples: ["v1"] }),
        size: { type: ["null", "integer"], minimum: 5 },
      },
      { required: ["owner", "at"] },
    )
    expect(sampleOf(schema)).toEqual({ owner: "owner", at: "2025-01-15" })
    expect(sampleOf(schema, { full: true })).toEqual({
      owner: "owner",
      at: "2025-01-15",
      tag: "v1",
      size: 5,
    })
  })

  test.each([
    text({ pattern: "^[0-9]{13}$" }),
    text({ pattern: "^(?=.*[a-z])(?=.*[A-Z])(?=.*\\d)(?=.*[!?])\\S{8,}$" }),
    text({ pattern: "^(?=.*needle).*$" }),
    text({ pattern: "^(?!a)(\\w)-\\1-(?<n>\\d+)\\k<n>$" }),
    text({ pattern: "^\\p{Script=Greek}+\\u{1F600}$", minLength: 4 }),
    text({ pattern: "^(\\d\\d)+$", minLength: 7, maxLength: 8 }),
    text({ pattern: "^id_", minLength: 30 }),
    text({ pattern: "^(\\w+\\s?)*!$", minLength: 60 }),
    text({ allOf: [{ pattern: "9$" }, { pattern: "^x" }, { pattern: "mid" }], minLength: 20 }),
    text({ maxLength: 0 }),
    { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 0.001 },
    { type: "integer", multipleOf: 7, maximum: -100 },
    { type: "integer", allOf: [{ multipleOf: 6 }, { multipleOf: 10 }], minimum: 1 },
    { type: "integer", not: { maximum: 5000 } },
    { type: "array", items: text({ format: "uuid" }), minItems: 40, uniqueItems: true },
    { type: "array", items: object({ id: { type: "integer" } }), minItems: 5, uniqueItems: true },
    {
      type: "array",
      prefixItems: [text()],
      contains: { const: 7 },
      minContains: 2,
      maxContains: 2,
    },
    { type: "object", minProperties: 3, propertyNames: { pattern: "^[A-Z]{2}$" } },
    {
      type: "object",
      minProperties: 1,
      patternProperties: { "^x-": text() },
      additionalProperties: false,
    },
    object(
      { a: text() },
      { dependentRequired: { a: ["b"] }, dependentSchemas: { a: object({ c: { const: 1 } }) } },
    ),
    object(
      { kind: { enum: ["a", "b"] } },
      { if: object({ kind: { const: "z" } }), else: object({ n: text() }) },
    ),
    {
      type: "object",
      oneOf: [{ properties: { a: text() } }, { properties: { a: { type: "null" } } }],
    },
    { anyOf: [object({ left: { $ref: "#" }, right: { $ref: "#" } }), { type: "integer" }] },
    object({ children: { type: "array", items: { $ref: "#" } } }),
  ])("is found for %j", (schema) => {
    const sample = sampleOf(schema)
    expect(sample).toBeDefined()
    expect(ajvFor(schema)(sample)).toBe(true)
    expect(sampleOf(schema)).toEqual(sample)
  })

  test.each([
    text({ pattern: "^(?=a)b" }),
    text({ pattern: "^((a{1000}){1000}){1000}$" }),
    text({ minLength: 1e9 }),
    { type: "integer", exclusiveMinimum: 0, exclusiveMaximum: 1 },
    { type: "array", minItems: 9000, items: { type: "array", minItems: 9000 } },
    { type: "array", items: { type: "boolean" }, minItems: 3, uniqueItems: true },
    object({ self: { $ref: "#" } }),
    { type: "null", not: {}, allOf: Array(40).fill({ anyOf: [{}, { title: "a" }] }) },
  ])("is given up for %j", (schema) => {
    expect(sampleOf(schema)).toBeUndefined()
  })

  test("is found for nearly every random schema that a random value satisfies", () => {
    const values = fc.sample(randomValue, { seed: 3, numRuns: 60 })
    const satisfiable = fc
      .sample(randomSchema, { seed: 4, numRuns: 200 })
      .map(({ schema, $defs }) => resolveSchema({ allOf: [schema], $defs }))
      .filter(({ accepts }) => values.some(accepts))
    const sampled = satisfiable.filter(
      ({ resolved }) => validSample(resolved, { formats: false }) !== undefined,
    )
    expect(sampled.length / satisfiable.length).toBeGreaterThan(0.98)
  })
})

describe("an invalid sample", () => {
  const spoil = (schema, coerce = true) =>
    invalidSample(resolveSchema(schema).resolved, sampleOf(schema), { formats: false, coerce })

  test("is wrong in one field, in a way that coercion does not repair", () => {
    expect(spoil(object({ count: { type: "integer" }, name: text() }))).toEqual({
      value: { count: "not valid", name: "name" },
      field: "count",
    })
    const notNull = { type: "object", properties: { a: { not: { type: "null" } } } }
    expect(spoil(notNull)).toBeUndefined()
    expect(spoil(notNull, false)).toEqual({ value: { a: null }, field: "a" })
  })

  test("leaves out a field, or adds one, where any value would do", () => {
    expect(spoil(object({ any: {} }))).toEqual({ value: {}, field: "any" })
    expect(spoil(object({}, { additionalProperties: false }))).toMatchObject({
      field: "undeclared",
    })
    expect(spoil({ type: "object", patternProperties: { "^x\\d$": text() } })).toMatchObject({
      field: "x1",
    })
  })

  test("names no field when a union is what refuses it", () => {
    const schema = { type: "object", anyOf: [object({ a: text() }), object({ b: text() })] }
    expect(spoil(schema)).toEqual({ value: { a: 12345 } })
  })

  test("does not exist for a schema that takes every object", () => {
    expect(spoil(object({}))).toBeUndefined()
  })
})
