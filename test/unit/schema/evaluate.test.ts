import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { formats } from "../../../templates/runtime/schema/formats.ts"
import { randomSchema, randomValue } from "../../support/randomSchemas.ts"
import { ajvFor, DRAFT_07, resolveSchema } from "../../support/schemas.ts"

const own = (text) => JSON.parse(text)

test.each([
  ["decimal multiples", { multipleOf: 0.01 }, [0.07, 19.99, 1e21], [0.075, 1e-7]],
  ["lengths in code points", { maxLength: 2 }, ["😀😀", 123], ["abc"]],
  ["large integers", { type: "integer" }, [2 ** 53, 1e300], [1.5, "1"]],
  [
    "structured const",
    { const: { a: [1], b: null } },
    [{ b: null, a: [1] }],
    [{ a: [1] }, { a: [1], b: Infinity }, { a: [1], b: null, c: 1 }, null],
  ],
  [
    "unique items",
    { uniqueItems: true },
    [[1, "1", [1], null, Infinity]],
    [
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
    ],
  ],
  ["inherited names", { required: ["constructor"] }, [{ constructor: 1 }], [{}]],
  [
    "a property named __proto__",
    own('{ "properties": { "__proto__": { "type": "string" } }, "additionalProperties": false }'),
    [{}, own('{ "__proto__": "a" }')],
    [own('{ "__proto__": 1 }'), { toString: "a" }],
  ],
  [
    "contains, counted",
    { contains: { const: 1 }, minContains: 2, maxContains: 3 },
    [[1, 0, 1]],
    [[1], [1, 1, 1, 1]],
  ],
  [
    "unevaluated items",
    { prefixItems: [true], contains: { type: "string" }, unevaluatedItems: false },
    [[1, "a", "b"]],
    [[1, "a", 2]],
  ],
  [
    "unevaluated properties see passing branches only",
    {
      anyOf: [{ properties: { a: { const: 1 } } }, { properties: { b: { const: 1 } } }],
      unevaluatedProperties: false,
    },
    [{ a: 1, b: 1 }],
    [{ a: 1, b: 2 }, { c: 1 }],
  ],
  [
    "unevaluated properties do not see their neighbours",
    { allOf: [{ properties: { a: true } }, { unevaluatedProperties: false }] },
    [{}],
    [{ a: 1 }],
  ],
  ["property names", { propertyNames: { maxLength: 1 } }, [{ a: 1 }], [{ ab: 1 }]],
  [
    "a draft-07 tuple",
    { $schema: DRAFT_07, items: [{ type: "string" }], additionalItems: { type: "null" } },
    [["a", null]],
    [[1], ["a", "b"]],
  ],
  [
    "an empty draft-07 tuple",
    { $schema: DRAFT_07, items: [], additionalItems: false },
    [[]],
    [[1]],
  ],
  [
    "dependencies",
    { dependencies: { a: ["b"], b: { maxProperties: 2 } } },
    [{ a: 1, b: 1 }],
    [{ a: 1 }, { b: 1, c: 1, d: 1 }],
  ],
  [
    "draft-07 ignores what is beside a reference",
    { $schema: DRAFT_07, $ref: "#/definitions/A", maximum: 1, definitions: { A: { minimum: 0 } } },
    [5],
    [-1],
  ],
  ["needless escapes", { pattern: "^[\\w-.\\_]+\\:\\p{L}{$" }, ["a-._:é{"], ["a,:é{", "a:p{L}{"]],
])("%s", (_name, schema, valid, invalid) => {
  const { accepts } = resolveSchema(schema)
  expect(valid.filter((value) => !accepts(value))).toEqual([])
  expect(invalid.filter((value) => accepts(value))).toEqual([])
})

test("agrees with Ajv on random schemas and values", () => {
  const values = fc.sample(randomValue, { seed: 1, numRuns: 60 })
  // Ajv has known faults in these keywords.
  const schemas = randomSchema.filter((each) => !/unevaluated|contains/.test(JSON.stringify(each)))
  fc.assert(
    fc.property(schemas, ({ schema, $defs }) => {
      const whole = { allOf: [schema], $defs }
      const oracle = ajvFor(whole)
      expect(values.map(resolveSchema(whole).accepts)).toEqual(values.map((each) => oracle(each)))
    }),
    { seed: 1, numRuns: 100 },
  )
})

describe("problems", () => {
  const shape = (kind, size) => ({
    type: "object",
    properties: { kind: { const: kind }, [size]: { type: "number" } },
    required: ["kind", size],
  })
  const { problems } = resolveSchema({
    items: { oneOf: [shape("circle", "radius"), shape("square", "side"), { type: "null" }] },
  })

  test("of a union are those of the branch that was meant", () => {
    expect(problems([null, { kind: "square", side: "2" }])).toEqual([
      { path: [1, "side"], keyword: "type", message: "must be a number" },
    ])
  })

  test("list the alternatives when none was meant", () => {
    expect(problems([{ kind: "oval" }])[0].message).toBe(
      'must match an alternative: kind must be "circle", or kind must be "square"',
    )
  })

  test("are few, however bad the value", () => {
    expect(problems(Array(10_000).fill(1))).toHaveLength(20)
  })
})

test("a recursive union ends on a deep value, where trying every branch afresh would not", () => {
  const branch = (name) => ({ properties: { next: { $ref: "#" } }, required: [name] })
  const { accepts } = resolveSchema({ oneOf: [branch("a"), branch("b"), branch("c")] })
  const chain = (last) => Array.from({ length: 60 }).reduce((next) => ({ b: 1, next }), last)
  expect([accepts(chain({ c: 1 })), accepts(chain({}))]).toEqual([true, false])
})

test.each([
  ["date", ["2000-02-29"], ["1900-02-29", "2025-04-31", "2025-1-01"]],
  ["time", ["12:00:00.5+02:00", "00:59:60+01:00"], ["12:00:00", "12:00:60Z", "24:00:00Z"]],
  ["date-time", ["2025-03-01t10:00:00z"], ["2025-03-01 10:00:00Z", "2025-03-01T10:00Z"]],
  ["duration", ["P1Y2M", "PT5M", "P3W"], ["P", "P1H", "PT1.5S", "P1W1D"]],
  ["email", ["a.b+c@d.example", '"a b"@[IPv6:::2]'], ["a..b@c.d", "a@-b.c", "a@[1.2.3]"]],
  ["ipv4", ["10.0.0.1"], ["10.0.0.01", "10.0.1"]],
  ["ipv6", ["2001:db8::1"], ["fe80::1%lo", "1::2::3"]],
  ["uri", ["urn:a:b", "https://u@[::1]:8/a%20b?c#d"], ["/a", "a:b c", "a:%2", "a://h:x"]],
  ["uuid", ["0a1b2c3d-0000-0000-0000-00000000000F"], ["0a1b2c3d000000000000000000000000"]],
])("the format %s", (name, valid, invalid) => {
  expect([...valid, ...invalid].filter((text) => formats[name](text))).toEqual(valid)
})

test("a format is asserted only when asked, and only a known one", () => {
  expect(resolveSchema({ format: "date" }).accepts("x")).toBe(true)
  expect(resolveSchema({ format: "date" }, { formats: true }).accepts("x")).toBe(false)
  expect(resolveSchema({ format: "isPrototypeOf" }, { formats: true }).accepts("x")).toBe(true)
})

test("formats cope with megabytes of text", () => {
  const texts = ["a:", "a://", "P", "00:00:00."].map((start) => `${start}${"1".repeat(4e6)} `)
  for (const holds of Object.values(formats)) expect(texts.some((text) => holds(text))).toBe(false)
})
