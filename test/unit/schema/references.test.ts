import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { randomSchema, randomValue } from "../../support/randomSchemas.ts"
import { DRAFT_07, resolveFiles, resolveSchema } from "../../support/schemas.ts"

const text = { type: "string" }
const shared = (name) => ({ $ref: `#/schemas/${name}` })

test.each([
  ["an escaped pointer", { $ref: "#/$defs/a~1b%20c", $defs: { "a/b c": text } }, {}],
  ["a pointer into a list", { $ref: "#/prefixItems/1", prefixItems: [true, text] }, {}],
  ["an anchor", { $ref: "#it", $defs: { A: { $anchor: "it", ...text } } }, {}],
  [
    "a draft-07 anchor",
    { $schema: DRAFT_07, allOf: [{ $ref: "#it" }], definitions: { A: { $id: "#it", ...text } } },
    {},
  ],
  [
    "a relative $id, with its own $defs",
    {
      $id: "https://example.com/a/root.json",
      $ref: "b/inner.json",
      $defs: { X: false, Inner: { $id: "b/inner.json", $ref: "#/$defs/X", $defs: { X: text } } },
    },
    {},
  ],
  ["a part of a shared schema", { $ref: "#/schemas/A/items" }, { schemas: { A: { items: text } } }],
  [
    "a shared schema's own $defs",
    { ...shared("A"), $defs: { X: false } },
    { schemas: { A: { $ref: "#/$defs/X", $defs: { X: text } } } },
  ],
  [
    "a shared schema's $id",
    { $ref: "urn:example:a" },
    { schemas: { A: { $id: "urn:example:a", ...text } } },
  ],
  [
    "another file's schemas, which refer to its own",
    { $ref: "./lib/more.yaml#/schemas/A" },
    { schemas: { B: false }, files: { "lib/more.yaml": { schemas: { A: shared("B"), B: text } } } },
  ],
  [
    "a file, which refers to its neighbour",
    { $ref: "lib/a%20b.json" },
    {
      files: {
        "lib/a b.json": { $ref: "./c.json#it" },
        "lib/c.json": { $defs: { A: { $anchor: "it", ...text } } },
      },
    },
  ],
  [
    "an OpenAPI document",
    { $ref: "./api.yaml#/components/schemas/A" },
    {
      files: {
        "api.yaml": { components: { schemas: { A: { $ref: "#/components/schemas/B" }, B: text } } },
      },
    },
  ],
])("a reference to %s", (_name, schema, options) => {
  const { diagnostics, accepts, resolved } = resolveSchema(schema, options)
  expect(diagnostics).toEqual([])
  expect([accepts("a"), accepts(1)]).toEqual([true, false])
  expect(resolved.advertised).toMatchObject(Object.keys(options).length === 0 ? schema : text)
})

test("definitions are those that are reached, and know whether they are shared and recursive", () => {
  const { resolved } = resolveSchema(
    {
      properties: { a: { $ref: "#/$defs/Own" }, b: shared("Even") },
      $defs: { Own: text, Unused: text },
    },
    { schemas: { Even: { items: shared("Odd") }, Odd: { items: shared("Even") } } },
  )
  const facts = [...resolved.definitions.values()].map(
    (each) => `${each.name} ${each.shared} ${each.recursive}`,
  )
  expect(facts.sort()).toEqual(["Even true true", "Odd true true", "Own false false"])
})

describe("what clients see", () => {
  const advertised = (schema, schemas, files = {}) =>
    resolveSchema(schema, { schemas, files }).resolved.advertised

  test("a shared schema is written out, under the description beside its reference", () => {
    const schema = { properties: { a: { ...shared("A"), description: "Here.", maxLength: 3 } } }
    expect(advertised(schema, { A: { ...text, description: "Anywhere.", "x-note": 1 } })).toEqual({
      properties: { a: { ...text, description: "Here.", "x-note": 1, maxLength: 3 } },
    })
  })

  test("an object that extends a shared one stays flat, unless that would change its meaning", () => {
    const base = { type: "object", properties: { a: text }, required: ["a"] }
    const more = { properties: { b: text }, required: ["b"] }
    expect(advertised({ ...shared("A"), ...more }, { A: base })).toEqual({
      type: "object",
      properties: { a: text, b: text },
      required: ["a", "b"],
    })
    for (const closing of ["additionalProperties", "unevaluatedProperties"]) {
      const A = { ...base, [closing]: false }
      expect(advertised({ ...shared("A"), ...more }, { A })).toEqual({
        type: "object",
        ...more,
        allOf: [A],
      })
    }
  })

  test("a recursive one goes to $defs beside the author's own, and the root keeps a type", () => {
    const tree = (items) => ({ type: "object", properties: { children: { items } } })
    const schemas = { Tree: tree(shared("Tree")) }
    const written = (name) => tree({ $ref: `#/$defs/${name}` })
    expect(advertised(shared("Tree"), schemas)).toEqual({
      ...written("Tree"),
      $defs: { Tree: written("Tree") },
    })
    expect(
      advertised(
        {
          prefixItems: [shared("Tree"), { $ref: "#/$defs/Tree" }, { $ref: "#" }],
          $defs: { Tree: text },
        },
        schemas,
      ),
    ).toEqual({
      prefixItems: [{ $ref: "#/$defs/Tree2" }, { $ref: "#/$defs/Tree" }, { $ref: "#" }],
      $defs: { Tree: text, Tree2: written("Tree2") },
    })
  })

  test("a very large one goes to $defs only when it would be repeated", () => {
    const Large = { description: "x".repeat(20_000) }
    expect(advertised({ items: shared("Large") }, { Large })).toEqual({ items: Large })
    expect(advertised({ items: shared("Large"), not: shared("Large") }, { Large })).toEqual({
      items: { $ref: "#/$defs/Large" },
      not: { $ref: "#/$defs/Large" },
      $defs: { Large },
    })
  })

  test("parts in draft-07 become 2020-12", () => {
    const pair = { $schema: DRAFT_07, $id: "urn:pair", items: [text], additionalItems: false }
    const schema = { $schema: DRAFT_07, dependencies: { a: ["b"], b: { $ref: "./pair.json" } } }
    expect(advertised(schema, {}, { "pair.json": pair })).toEqual({
      $schema: "https://json-schema.org/draft/2020-12/schema",
      dependentRequired: { a: ["b"] },
      dependentSchemas: { b: { prefixItems: [text], items: false } },
    })
  })

  test("no reference to the manifest is left, even in unused $defs", () => {
    expect(advertised({ ...text, $defs: { Unused: shared("A") } }, { A: text })).toEqual(text)
  })

  test("means what the manifest does, and needs no manifest", () => {
    const values = fc.sample(randomValue, { seed: 2, numRuns: 60 })
    fc.assert(
      fc.property(randomSchema, (random) => {
        const { schema, $defs } = JSON.parse(
          JSON.stringify(random).replaceAll("#/$defs", "#/schemas"),
        )
        const { resolved, accepts } = resolveSchema(
          { ...shared("A"), ...schema },
          { schemas: $defs },
        )
        expect(values.map(resolveSchema(resolved.advertised).accepts)).toEqual(values.map(accepts))
      }),
      { seed: 2, numRuns: 200 },
    )
  })
})

test("a prompt's arguments become one object", () => {
  const { model } = resolveFiles({
    "mcp.yaml": {
      schemas: { Level: { enum: ["low", "high"] } },
      prompts: [
        {
          name: "p",
          arguments: [
            { name: "topic", required: true },
            { name: "level", description: "How hard.", schema: shared("Level") },
          ],
        },
      ],
    },
  })
  expect(model.modules[0].prompts[0].parameters.advertised).toEqual({
    type: "object",
    properties: { topic: text, level: { enum: ["low", "high"], description: "How hard." } },
    required: ["topic"],
  })
})
