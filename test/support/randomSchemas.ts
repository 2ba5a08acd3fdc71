import fc from "fast-check"

// Few names and small numbers, so that random values often meet what random schemas ask for.
const NAMES = ["a", "b", "ab", "x-1"]
const name = fc.constantFrom(...NAMES)
const count = fc.nat(3)
const scalar = fc.constantFrom(null, true, false, 0, 1, 2, -1, 1.5, "", "a", "ab", "1", "💡")
const TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]
const byName = (value) => fc.dictionary(name, value, { maxKeys: 3, noNullPrototype: true })

const valueOfDepth = (depth) =>
  depth === 0
    ? scalar
    : fc.oneof(
        scalar,
        fc.array(valueOfDepth(depth - 1), { maxLength: 3 }),
        byName(valueOfDepth(depth - 1)),
      )

export const randomValue = valueOfDepth(3)

const ASSERTIONS = [
  { type: fc.constantFrom(...TYPES) },
  { type: fc.uniqueArray(fc.constantFrom(...TYPES), { minLength: 1, maxLength: 4 }) },
  { const: valueOfDepth(1) },
  {
    enum: fc.uniqueArray(valueOfDepth(1), { minLength: 1, maxLength: 5, selector: JSON.stringify }),
  },
  { minimum: count },
  { exclusiveMaximum: count },
  { multipleOf: fc.constantFrom(0.5, 2) },
  { minLength: count },
  { maxLength: count, pattern: fc.constantFrom("^a", "b$") },
  { minItems: count },
  { maxItems: count },
  { uniqueItems: fc.boolean() },
  { required: fc.uniqueArray(name, { maxLength: 2 }) },
  { minProperties: count },
  { maxProperties: count },
  { dependentRequired: byName(fc.uniqueArray(name, { maxLength: 2 })) },
  { default: valueOfDepth(1) },
]

/** `member` judges a part of the value, and `same` the value itself. */
const applicators = (member, same) => {
  const list = (schema) => fc.array(schema, { minLength: 1, maxLength: 3 })
  return [
    { properties: byName(member) },
    { properties: byName(member), type: fc.constant("object") },
    { properties: byName(member), additionalProperties: member },
    {
      patternProperties: fc.dictionary(fc.constantFrom("^a", "b$", "^x-"), member, { maxKeys: 2 }),
    },
    { additionalProperties: member },
    { propertyNames: member },
    { unevaluatedProperties: member },
    { items: member },
    { prefixItems: list(member) },
    { prefixItems: list(member), items: member },
    { contains: member, minContains: count },
    { unevaluatedItems: member },
    { allOf: list(same) },
    { anyOf: list(same) },
    { oneOf: list(same) },
    { not: same },
    Object.fromEntries(["if", "then", "else"].map((keyword) => [keyword, same])),
    { dependentSchemas: byName(same) },
  ]
}

const someOf = (groups, minLength) =>
  fc.array(fc.oneof(...groups.map((group) => fc.record(group))), { minLength, maxLength: 2 })

/** `here` are the references that may stand in place: never one that could loop without progress. */
const schemaOfDepth = fc.memo((depth) => {
  const build = (here) => {
    const references = here.map((target) => ({ $ref: fc.constant(`#/$defs/${target}`) }))
    const below = depth > 1 ? schemaOfDepth(depth - 1) : undefined
    const applied = below
      ? someOf(applicators(fc.oneof(below[0], below[0], below[2]), below[2 - here.length]), 1)
      : fc.constant([])
    const keywords = fc
      .tuple(someOf([...ASSERTIONS, ...references, ...references], 0), applied)
      .map((groups) => Object.assign({}, ...groups.flat()))
    return fc.oneof({ arbitrary: keywords, weight: 12 }, { arbitrary: fc.boolean(), weight: 1 })
  }
  return [build(["A", "B"]), build(["B"]), build([])]
})

/** Any mix of keywords, with two definitions that may be recursive. */
export const randomSchema = fc.record({
  $defs: fc.record({ A: schemaOfDepth(2)[1], B: schemaOfDepth(2)[2] }),
  schema: fc.oneof(schemaOfDepth(2)[0], schemaOfDepth(3)[0]),
})
