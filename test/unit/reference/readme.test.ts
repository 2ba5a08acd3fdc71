import { readFileSync } from "node:fs"
import fc from "fast-check"
import { parsers } from "prettier/plugins/markdown"
import { expect, test } from "vitest"
import { emitReference } from "../../../generator/emit/reference/readme.ts"
import { modelOf } from "../../support/model.ts"
import { root } from "../../support/project.ts"

const folder = `${root}/test/fixtures/reference`

test("the reference has every entry, and a configuration for each client", async () => {
  const model = modelOf(readFileSync(`${folder}/mcp.yaml`, "utf8"))
  await expect(emitReference(model)).toMatchFileSnapshot(`${folder}/README.md`)
})

test.each([
  [
    "a value that may be null",
    { anyOf: [{ type: "integer", maximum: 9, description: "Days." }, { type: "null" }] },
    ["| `a` | integer or null | no | at most `9` | Days. |"],
  ],
  [
    "an array's items",
    { type: "array", maxItems: 2, items: { type: "string", maxLength: 5 } },
    ["| `a` | array of string | no | items at most `2`; each item: length at most `5` |"],
  ],
  [
    "a field that two parts declare",
    {
      type: "object",
      properties: { b: { description: "B." } },
      allOf: [{ properties: { b: { type: "string" } } }],
    },
    ["| `a` | object | no |  |", "| `a.b` | string | no | B. |"],
  ],
  [
    "names by pattern",
    { type: "object", patternProperties: { "^x-": { type: "string" } } },
    ["| `a` | object | no |", "| `a./^x-/` | string | no |"],
  ],
  [
    "a tuple's object",
    { type: "array", prefixItems: [{ properties: { b: { type: "string" } } }] },
    ["| `a` | tuple (object) | no |", "| `a[0].b` | string | no |"],
  ],
  [
    "a link",
    { description: "See https://a.example/?b=1&c=2 &lt;" },
    ["| `a` | any | no | See https://a.example/?b=1&c=2 &amp;lt; |"],
  ],
])("the rows of %s", (_name, a, rows) => {
  const tools = [{ name: "t", inputSchema: { type: "object", properties: { a } } }]
  expect(emitReference(modelOf({ tools })).match(/^\| `a.*/gm)).toEqual(rows)
})

const referenceWith = (text) => {
  const field = { enum: [text], default: text, description: text }
  return emitReference(
    modelOf({
      server: { name: text, title: text, description: text, instructions: text },
      tools: [
        {
          name: text,
          title: text,
          description: text,
          inputSchema: { type: "object", properties: { [text]: field } },
          examples: [{ name: text, arguments: { [text]: text } }],
        },
      ],
    }),
  )
}

const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)]

const PROSE = ["text", "inlineCode", "paragraph", "list", "listItem"]

/** All that is not plain prose, as a Markdown parser sees it: headings, cells, fences, HTML. */
const structureOf = async (markdown) =>
  nodesOf(await parsers.markdown.parse(markdown, {}))
    .map(({ type }) => type)
    .filter((type) => !PROSE.includes(type))

test("no text of a manifest adds markup or HTML, or moves a cell", async () => {
  const pieces = [
    "|",
    "\\",
    "`",
    "```",
    "`a`",
    "`a _b_`",
    "~~~",
    "\n",
    "\n\n",
    "\r",
    "    ",
    "<script>",
    "<!--",
    "&lt;",
    "# ",
    "---",
    "-",
    "===",
    "- ",
    "+ ",
    "1. ",
    "> ",
    "*",
    "_",
    "[a](b)",
    "![a](b)",
    "[a]: b",
    "$",
    "\u2028",
    "a",
  ]
  const texts = fc
    .array(fc.constantFrom(...pieces), { maxLength: 8 })
    .map((chosen) => chosen.join(""))
  const plain = await structureOf(referenceWith("plain"))
  await fc.assert(
    fc.asyncProperty(texts, texts, async (start, end) => {
      expect(await structureOf(referenceWith(`${start}x${end}`))).toEqual(plain)
    }),
    { seed: 4, numRuns: 60 },
  )
})
