import { load } from "js-yaml"
import { expect, test } from "vitest"
import { diff } from "../../../generator/diff/diff.ts"
import { modelOf } from "../../support/model.ts"

// In each pair the second schema allows all that the first does, and more.
const WIDENINGS = [
  ["exclusiveMinimum: 1", "minimum: 1"],
  ["type: integer, exclusiveMaximum: 3", "type: integer, maximum: 3"],
  ["multipleOf: 0.04", "multipleOf: 0.02"],
  ["type: integer", "multipleOf: 1"],
  ["enum: [ab, ac]", "pattern: ^a"],
  ["const: true", "type: boolean"],
  ["prefixItems: [{ type: string }], items: false", "items: { type: string }, maxItems: 2"],
  ["maxItems: 1", "uniqueItems: true"],
  ["contains: { const: 1 }, minContains: 2", "contains: { const: 1 }"],
  ["contains: { const: 1 }, maxContains: 1", "contains: { const: 1 }, maxContains: 2"],
  ["required: [a, b]", "minProperties: 2"],
  ["dependentRequired: { a: [b, c] }", "dependentRequired: { a: [b] }"],
  ["dependentSchemas: { a: { required: [b, c] } }", "dependentSchemas: { a: { required: [b] } }"],
  ["propertyNames: { maxLength: 1 }", "propertyNames: { maxLength: 2 }"],
  ["patternProperties: { ^a: { type: integer } }", "patternProperties: { ^a: { type: number } }"],
  ["additionalProperties: false", "additionalProperties: false, patternProperties: { ^a: {} }"],
  ["allOf: [{ minimum: 1 }, { maximum: 2 }]", "minimum: 1, maximum: 3"],
  ["not: { type: number }", "not: { type: integer }"],
  ["type: string", "not: { type: number }"],
  ["oneOf: [{ minimum: 1 }, { maximum: 2 }]", "anyOf: [{ minimum: 1 }, { maximum: 2 }]"],
  ["oneOf: [{ type: number }, { type: integer }]", "oneOf: [{ type: number }]"],
  ["if: { minimum: 1 }, then: { maximum: 2 }", "if: { minimum: 1 }, then: { maximum: 3 }"],
  ["if: { minimum: 1 }, else: { minimum: 0 }", "if: { minimum: 1 }, else: { minimum: -1 }"],
  ["unevaluatedProperties: false", "type: [object, array, string, number, boolean, 'null']"],
  [
    "properties: {}, unevaluatedProperties: false",
    "properties: { a: {} }, unevaluatedProperties: false",
  ],
  ["allOf: [{ properties: { a: {} } }], unevaluatedProperties: false", "properties: { a: {} }"],
  [
    "allOf: [{ properties: { a: { type: integer } } }], unevaluatedProperties: false",
    "allOf: [{ properties: { a: { type: number }, b: {} } }], unevaluatedProperties: false",
  ],
  [
    "allOf: [{ patternProperties: { ^a: {} } }], unevaluatedProperties: false",
    "allOf: [{ patternProperties: { ^a: {} }, additionalProperties: true }], unevaluatedProperties: false",
  ],
  ["enum: [1, 3]", "type: integer, minimum: 1, maximum: 3"],
  [
    "anyOf: [{ properties: { a: { type: string } }, required: [a] }, { properties: { b: { type: integer } }, required: [b] }]",
    "anyOf: [{ properties: { a: { type: string } }, required: [a] }, { properties: { b: { type: number } }, required: [b] }]",
  ],
  ["unevaluatedItems: false", "minItems: 0"],
]

test.each(WIDENINGS)("{ %s } widens to { %s }, and not back", (...keywords) => {
  const [narrow, wide] = keywords.map((text) => {
    const inputSchema = { type: "object", properties: { x: load(`{ ${text} }`) } }
    return modelOf({ tools: [{ name: "t", inputSchema }] })
  })
  expect(diff(narrow, wide)[0]?.level).toBe("compatible")
  expect(diff(wide, narrow)[0]?.level).toMatch(/breaking/)
})
