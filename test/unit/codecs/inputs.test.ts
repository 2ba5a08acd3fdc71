import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { compileCodecs, object } from "../../support/codecs.ts"

const string = { type: "string" }
const integer = { type: "integer" }
const ref = (name) => ({ $ref: `#/schemas/${name}` })
const list = (items) => ({ type: "array", items })
const operator = (...names) =>
  object({ terms: list(ref("Query")), op: { enum: names } }, { required: ["op"] })

const schemas = {
  Limit: { ...integer, default: 20 },
  Page: object({ limit: ref("Limit"), tags: { ...list(string), default: [] } }),
  Chain: object({ next: { ...ref("Chain"), default: {} }, n: { ...integer, default: 1 } }),
  Tree: object({
    kind: { ...string, default: "oak" },
    age: { ...integer, default: 1 },
    shoot: { allOf: [ref("Tree"), object({ kind: { const: "bud" } })] },
  }),
  Query: { anyOf: [integer, operator("and", "nand"), operator("or", "nor")] },
}

const inputs = {
  paged: ref("Page"),
  nested: object({ page: { ...ref("Page"), default: {} }, pages: list(ref("Page")) }),
  extended: {
    type: "object",
    allOf: [ref("Page"), object({ sort: { ...string, default: "id" } })],
  },
  branches: object({ page: { anyOf: [ref("Page"), { type: "null" }], default: null } }),
  counted: object({ a: { default: 1 }, b: string }, { minProperties: 1, not: { required: ["a"] } }),
  distinct: object({ pages: { ...list(ref("Page")), uniqueItems: true } }),
  unsound: object({ a: { ...integer, default: "x" }, b: { ...ref("Limit"), maximum: 10 } }),
  narrowed: { type: "object", allOf: [ref("Page"), object({ limit: { maximum: 5 } })] },
  replaced: { type: "object", allOf: [ref("Page"), object({ limit: { enum: [5], default: 5 } })] },
  shut: { ...ref("Page"), ...object({ tags: true }, { additionalProperties: false }) },
  narrowedInside: {
    type: "object",
    allOf: [
      object({ pages: list(ref("Page")) }),
      object({ pages: list(object({ tags: { minItems: 1 } })) }),
    ],
  },
  twice: object({ limit: { ...ref("Limit"), allOf: [{ default: 5 }] } }),
  grown: ref("Tree"),
  demanded: object({ limit: ref("Limit") }, { required: ["limit"] }),
  endless: object({ chain: ref("Chain") }),
  mixed: object(
    {
      id: { ...integer, maximum: 100 },
      text: string,
      on: { type: "boolean" },
      either: { type: ["string", "integer"] },
      maybe: { type: ["integer", "null"] },
      level: { enum: [1, 2] },
      page: ref("Page"),
      pair: { type: "array", prefixItems: [string, integer] },
      counts: { type: "object", additionalProperties: integer },
      free: { type: "array" },
    },
    { required: ["id"], additionalProperties: false },
  ),
  conditional: object(
    { kind: string },
    { dependentSchemas: { kind: object({ size: integer, tag: string }) } },
  ),
  tagged: object({
    pet: {
      oneOf: [
        object({ kind: { const: "cat" }, lives: integer }),
        object({ kind: { const: "dog" } }, { required: ["kind"] }),
      ],
    },
    shape: {
      anyOf: ["dot", "line"].map((kind) =>
        object({ kind: { const: kind } }, { required: ["kind"] }),
      ),
    },
    contact: {
      anyOf: [object({}, { required: ["email"] }), object({ phone: { ...string, minLength: 3 } })],
    },
  }),
  search: object({ query: ref("Query") }),
  slow: object({ word: { ...string, maxLength: 10, pattern: "^(a+)+$" } }),
}

const manifest = (coerce) => ({
  server: { validation: { coerce } },
  schemas,
  tools: Object.entries(inputs).map(([name, inputSchema]) => ({
    name,
    inputSchema,
    outputSchema: inputSchema,
  })),
  resourceTemplates: [
    {
      name: "loans",
      uriTemplate: "library://loans/{branch}{?limit,ids*}",
      parameters: { limit: ref("Limit"), ids: list(integer) },
    },
  ],
  prompts: [
    { name: "ask", arguments: [{ name: "brief", schema: { type: "boolean" } }, { name: "topic" }] },
  ],
})

let strict, lenient
beforeAll(async () => {
  strict = await compileCodecs(manifest(false))
  lenient = await compileCodecs(manifest(true))
})
afterAll(() => [strict, lenient].forEach((project) => project?.remove()))

describe("defaults", () => {
  const page = { limit: 20, tags: [] }

  test.each([
    ["absent properties get them", "paged", { more: 1 }, { ...page, more: 1 }],
    ["a value that was sent stays", "paged", { limit: 0 }, { ...page, limit: 0 }],
    ["a default gets its own, as items do", "nested", { pages: [{}] }, { page, pages: [page] }],
    ["each part of an allOf gives its own", "extended", {}, { ...page, sort: "id" }],
    ["none comes from under anyOf", "branches", { page: {} }, { page: {} }],
    ["one beside an anyOf applies", "branches", {}, { page: null }],
    ["checks do not see them", "counted", { b: "x" }, { a: 1, b: "x" }],
    ["they make no duplicates", "distinct", { pages: [{}, page] }, { pages: [page, page] }],
    ["one that breaks its schema is left out", "unsound", {}, {}],
    ["so is one that another part forbids", "narrowed", {}, { tags: [] }],
    ["that part's own then applies", "replaced", {}, { limit: 5, tags: [] }],
    ["none enters a closed object", "shut", {}, { tags: [] }],
    [
      "a part forbids one at any depth",
      "narrowedInside",
      { pages: [{}] },
      { pages: [{ limit: 20 }] },
    ],
    ["and in recursion", "grown", { shoot: {} }, { kind: "oak", age: 1, shoot: { age: 1 } }],
    ["a reference's comes before an allOf's", "twice", {}, { limit: 20 }],
    ["one that would never end is left out", "endless", { chain: {} }, { chain: { n: 1 } }],
  ])("%s", (_name, tool, sent, value) => {
    expect(strict.input(tool, sent)).toStrictEqual({ value })
  })

  test("they cannot make a value valid", () => {
    expect(strict.input("counted", {}).error).toMatch(/at least 1 property/)
    expect(strict.input("demanded", {})).toEqual({ error: "limit: Required, but missing" })
  })

  test("each call has its own copy, and what was sent is not changed", () => {
    const sent = {}
    strict.input("paged", sent).value.tags.push("leaked")
    expect(strict.input("paged", sent).value).toEqual(page)
    expect(sent).toEqual({})
  })

  test("a result gets none", () => {
    expect(strict.output("nested", { pages: [{}] })).toStrictEqual({ value: { pages: [{}] } })
  })
})

describe("coercion", () => {
  test.each([
    ["a number and a boolean as strings", { id: "7", on: "false" }, { id: 7, on: false }],
    ["a member of an enum", { level: "2" }, { level: 2 }],
    [
      "JSON text, and mistakes within it",
      { page: '{"limit":"5"}' },
      { page: { limit: 5, tags: [] } },
    ],
    ["a tuple, by position", { pair: '["1","2"]' }, { pair: ["1", 2] }],
    ["a record", { counts: { a: "1" } }, { counts: { a: 1 } }],
    ["null for an omitted argument", { text: null }, {}],
    [
      "null, where a default then applies",
      { page: { limit: null } },
      { page: { limit: 20, tags: [] } },
    ],
    ["a nullable number", { maybe: "3" }, { maybe: 3 }],
  ])("repairs %s, only when asked", (_name, sent, repaired) => {
    expect(lenient.input("mixed", { id: 1, ...sent })).toStrictEqual({
      value: { id: 1, ...repaired },
    })
    expect(strict.input("mixed", { id: 1, ...sent })).toHaveProperty("error")
  })

  test("leaves alone what is valid as sent, even beside a mistake", () => {
    const valid = { text: "[1]", either: "5", maybe: null, free: ["1"] }
    expect(lenient.input("mixed", { id: "1", ...valid })).toStrictEqual({
      value: { id: 1, ...valid },
    })
  })

  test.each([
    [{ id: null }, "id: Expected an integer, got null"],
    [{ id: "" }, "id: Expected an integer, got string"],
    [{ id: "0x10" }, "id: Expected an integer, got string"],
    [{ id: "1.5" }, "id: Expected an integer"],
    [{ id: "101" }, "id: Expected a value less than or equal to 100"],
    [{ id: "-9007199254740993" }, "id: Expected an integer, got string"],
    [{ id: 1, free: "[12345678901234567890]" }, "free: Expected array, got string"],
    [{ id: 1, text: 5 }, "text: Expected string, got number"],
    [{ id: 1, on: "yes" }, "on: Expected boolean, got string"],
    [{ id: 1, page: "{" }, "page: Expected object, got string"],
    [
      { id: 1, free: "[".repeat(100_000) + "]".repeat(100_000) },
      "free: Expected array, got string",
    ],
  ])("does not guess (%#)", (sent, error) => {
    expect(lenient.input("mixed", sent)).toEqual({ error })
  })

  test("follows a conditional schema", () => {
    expect(lenient.input("conditional", { kind: "1", size: "2", tag: null })).toStrictEqual({
      value: { kind: "1", size: 2 },
    })
  })

  test("never touches a result", () => {
    expect(lenient.output("mixed", { id: "7" })).toEqual({
      error: "id: Expected an integer, got string",
    })
  })

  test("always gives a template's and a prompt's strings their types", () => {
    expect(strict.input("loans", { branch: "12", ids: ["1", "2"] })).toStrictEqual({
      value: { branch: "12", limit: 20, ids: [1, 2] },
    })
    expect(strict.input("ask", { brief: "true", topic: "null" })).toStrictEqual({
      value: { brief: true, topic: "null" },
    })
  })
})

// Both operators look into `terms` before `op`: trying every path would take 2^31 steps.
test("a deep recursive union is checked, repaired and refused without trying every path", () => {
  const nest = (leaf) => ({
    query: Array.from({ length: 31 }).reduce((term) => ({ op: "or", terms: [term] }), leaf),
  })
  expect(strict.input("search", nest(1))).toEqual({ value: nest(1) })
  expect(lenient.input("search", nest("1"))).toEqual({ value: nest(1) })
  expect(lenient.input("search", nest("x")).error).toMatch(/^query(\.terms\[0\]){31}: /)
})

describe("a refusal", () => {
  test("names every field at fault, and quotes no value", () => {
    const { error } = strict.input("mixed", {
      ib: "secret",
      page: { tags: ["a", 2] },
      counts: { "a b": "secret" },
    })
    expect(error.split("; ")).toEqual([
      "id: Required, but missing",
      "page.tags[1]: Expected string, got number",
      'counts["a b"]: Expected an integer, got string',
      "ib: Unknown property",
    ])
  })

  test.each([
    [{ pet: { kind: "cow" } }, 'pet.kind: Expected "cat" | "dog"'],
    [{ pet: { kind: "cat", lives: true } }, "pet.lives: Expected an integer, got boolean"],
    [{ shape: {} }, "shape.kind: Required, but missing"],
    [
      { contact: { phone: "1" } },
      "contact: Fits no alternative: (email: Required, but missing) or " +
        "(phone: Expected a string with at least 3 characters)",
    ],
  ])("of a union speaks of the alternative that was meant (%#)", (sent, error) => {
    expect(strict.input("tagged", sent)).toEqual({ error })
  })

  test("stays short, however much is wrong", () => {
    const tags = Array.from({ length: 100_000 }, () => 1)
    expect(strict.input("paged", { tags }).error).toBe("tags[0]: Expected string, got number")
    expect(strict.input("paged", { tags: tags.slice(0, 50) }).error).toMatch(/; and 40 more$/)
    expect(strict.input("mixed", { id: 1, ["k".repeat(10_000)]: 1 }).error.length).toBeLessThan(200)
  })

  test("of a length spares the pattern, which that length may be there to bound", () => {
    expect(strict.input("slow", { word: `${"a".repeat(20)}!` }).error).not.toMatch(/matches/)
  })
})

test("each schema yields its type, under strict tsc", async () => {
  expect(await lenient.tsc()).toMatchObject({ code: 0, stdout: "" })
})
