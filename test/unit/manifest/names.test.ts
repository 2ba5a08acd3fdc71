import fc from "fast-check"
import { expect, test } from "vitest"
import { fileNamesOf, identifiersOf } from "../../../generator/resolve/identifiers.ts"
import { modelOf } from "../../support/model.ts"

const AWKWARD = [
  "class",
  "default",
  "2fa",
  "_2fa",
  "get_user",
  "get-user",
  "getUser",
  "GetUser",
  "get.user",
  "GET_USER",
  "a_1",
  "a1",
  "a_b1",
  "a_b_1",
  "查询",
  "поиск",
  "é",
  "e\u0301",
  "🙂",
  "-",
  "...",
  "__proto__",
  "constructor",
  "index",
  "Schema",
  "Error",
  "con",
  "NUL.txt",
  "_server",
  "a.d",
  "a.test",
  "a/b",
  "a#b",
  "a ",
  "ß",
  "SS",
  "ſ",
  "s",
]

const name = fc.oneof(
  fc.constantFrom(...AWKWARD),
  fc.string({ minLength: 1, maxLength: 8, unit: "binary" }),
)
const names = fc.uniqueArray(name, { maxLength: 20, size: "max" })
const seeded = { seed: 1, numRuns: 300, examples: [[AWKWARD]] }

test("identifiers are valid, distinct, and the same in any order", () => {
  fc.assert(
    fc.property(names, (all) => {
      const identifiers = identifiersOf(all)
      expect(
        () => new Function(`"use strict"; let _ok, ${[...identifiers.values(), "last"]}`),
      ).not.toThrow()
      expect(identifiersOf(all.toReversed())).toEqual(identifiers)
    }),
    seeded,
  )
})

test("a snake_case name keeps its identifier when a lookalike is added", () => {
  expect(identifiersOf(["get_user"]).get("get_user")).toBe("GetUser")
  expect(identifiersOf(["getUser", "get_user"]).get("get_user")).toBe("GetUser")
})

test("file names are safe and distinct on a file system that ignores case", () => {
  fc.assert(
    fc.property(names, (some) => {
      const all = [...new Set(some.map((each) => each.normalize("NFC")))]
      const files = [...fileNamesOf(all).values()]
      expect(new Set(files.map((file) => file.toUpperCase().toLowerCase())).size).toBe(all.length)
      for (const file of files) {
        expect(file).not.toMatch(
          /[\p{Cc}/\\:*?"<>|#%]|^\.|[. ]$|^(con|nul|_server)(\.|$)|\.(d|test)$/iu,
        )
      }
      expect(fileNamesOf(all.toReversed())).toEqual(fileNamesOf(all))
    }),
    seeded,
  )
})

test.each(["admin", "Admin", "my-tools.v2", "2fa", "index", "查询"])(
  "%s.yaml pairs with a file of its name",
  (stem) => {
    const { modules } = modelOf({ include: [`${stem}.yaml`] }, { [`manifest/${stem}.yaml`]: "" })
    expect(modules[1]).toMatchObject({ name: stem, fileName: stem })
  },
)

test.each(["__proto__", "constructor", "type", "properties", "$ref"])(
  "an argument may be named %s",
  (key) => {
    const prompt = {
      name: key,
      arguments: [{ name: key, required: true, schema: { enum: [7] } }],
      messages: [{ role: "user", text: `{{${key}}}` }],
      examples: [{ arguments: { [key]: 7 } }],
    }
    const [{ completions, sample, messages }] = modelOf({ prompts: [prompt] }).modules[0].prompts
    expect(Object.entries(completions)).toEqual([[key, ["7"]]])
    expect(Object.entries(sample.parameters)).toEqual([[key, 7]])
    expect(messages).toEqual([{ role: "user", text: [{ argument: key }] }])
  },
)

test("any text reaches the model unchanged", () => {
  const piece = fc.oneof(
    fc.constantFrom("*/", "`", "${x}", '"', "'", "\\", "\u2028", "\r\n", "\ud800"),
    name,
  )
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join("")
      const { server, modules } = modelOf({
        server: { instructions: text },
        resources: [{ uri: "a://b", name: "b", description: text, text }],
      })
      const [{ descriptor, content }] = modules[0].resources
      expect([server.instructions, descriptor.description, content.text]).toEqual([
        text,
        text,
        text,
      ])
    }),
    { seed: 1, numRuns: 200 },
  )
})
