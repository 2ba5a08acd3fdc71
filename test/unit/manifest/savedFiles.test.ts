import fc from "fast-check"
import { dump } from "js-yaml"
import { describe, expect, test } from "vitest"
import { Report } from "../../../generator/diagnostics/report.ts"
import { parseDocument } from "../../../generator/load/document.ts"
import { modelOf } from "../../support/model.ts"
import { codesOf, plain, resolved } from "./resolved.ts"

const CLEAN = `server:
  instructions: |
    First line.
    Second line.
tools:
  - name: greet
    description: >
      Says hello
      to someone.
    inputSchema:
      type: object
      properties:
        who: { type: string }
`

const valueOf = (text, file = "mcp.yaml") => {
  const report = new Report()
  const document = parseDocument(file, text, report)
  expect(report.diagnostics).toEqual([])
  return document!.value
}

describe("gives the clean file's model", () => {
  test.each(
    Object.entries({
      "a byte-order mark": `\ufeff${CLEAN}`,
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      "CR alone": CLEAN.replaceAll("\n", "\r"),
      "no last line break": CLEAN.trimEnd(),
      "document markers": `%YAML 1.2\n---\n${CLEAN}...\n---\n`,
      "empty sections": `${CLEAN}prompts:\nresources: ~\nschemas:\ninclude:\nhttp:\n`,
      "ignored keys": `$schema: ./schema.json\nx-owner: me\n${CLEAN}    x-note: later\n`,
      "pasted JSON": CLEAN.replace(
        /inputSchema:[^]*/,
        'inputSchema: {\n      "type": "object",\n      "properties": {\n        "who": {"type": "string"}\n      }\n      }\n',
      ),
    }),
  )("%s", (_name, text) => {
    expect(plain(modelOf(text))).toEqual(plain(modelOf(CLEAN)))
  })
})

test("block scalars keep and fold their lines", () => {
  const { server, modules } = modelOf(CLEAN.replaceAll("\n", "\r\n"))
  expect(server.instructions).toBe("First line.\nSecond line.\n")
  expect(modules[0].tools[0].descriptor.description).toBe("Says hello to someone.\n")
})

test.each(["", "# nothing yet\n", "---\n", "{}"])("%j is a server with no entries", (text) => {
  expect(modelOf(text).modules).toMatchObject([{ name: "mcp", tools: [] }])
})

test.each(["1.0", "1.10", "2", "1e3", "2025.01", "1.0.0"])(
  "version: %s keeps its spelling",
  (version) => {
    expect(modelOf(`server: { version: ${version} } # 9`).server.version).toBe(version)
    expect(modelOf(`x-v: &v ${version}\r\nserver:\r\n  version: *v\r\n`).server.version).toBe(
      version,
    )
  },
)

test("dates, times and YAML 1.1's booleans are strings", () => {
  expect(valueOf("[2025-11-25, 10:30, no, on, y, 1_000, true, 0x10, ~, !!str 5]")).toEqual([
    "2025-11-25",
    "10:30",
    "no",
    "on",
    "y",
    "1_000",
    true,
    16,
    null,
    "5",
  ])
  expect(modelOf("server: { protocols: [2025-11-25] }").server.protocols).toEqual(["2025-11-25"])
})

test("keys stay as they are spelled", () => {
  const value = valueOf('{ 1.0: a, 007: b, null: c, True: d, "<<": e, __proto__: { f: 1 } }')
  expect(Object.keys(value)).toEqual(["1.0", "007", "null", "True", "<<", "__proto__"])
  expect(Object.getPrototypeOf(value)).toBe(Object.prototype)
})

test("a mapping's own keys win over merged ones, and an earlier source over a later", () => {
  const text = "a: &a { x: 1, y: 1, z: 1 }\nb: &b { w: 2, x: 2 }\nc: { y: 3, <<: [*a, *b], z: 3 }"
  expect(valueOf(text).c).toEqual({ w: 2, x: 1, y: 3, z: 3 })
})

test.each([
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["Latin-1", Buffer.from("server: { title: Caf\u00e9 }", "latin1")],
])("%s is refused, not misread", (_name, bytes) => {
  expect(codesOf(bytes)).toEqual(["not-utf8"])
})

test("an embedded text file is the same with a byte-order mark and CRLF", () => {
  const manifest = `
resources: [{ uri: "a://b", name: b, file: .\\b.md }]
prompts: [{ name: p, messages: [{ role: user, file: b.md }, { role: user, file: c.svg }] }]`
  const withText = (text) =>
    plain(modelOf(manifest, { "manifest/b.md": text, "manifest/c.svg": text }))
  expect(withText("\ufeffone\r\ntwo\r\n")).toEqual(withText("one\ntwo\n"))
})

test("lines and columns are right after a byte-order mark and CRLF", () => {
  expect(resolved("\ufeffoops: 1\r\nserver:\r\n  nope: 1\r\n").diagnostics).toMatchObject([
    { line: 1, column: 1, sourceLine: "oops: 1" },
    { line: 3, column: 3, sourceLine: "  nope: 1" },
  ])
})

test("a repeated JSON key is found beside an escaped colon", () => {
  const report = new Report()
  parseDocument("mcp.json", '{"a": 1, "a": "\\u003a"}', report)
  expect(report.diagnostics).toMatchObject([{ code: "duplicate-key", column: 10 }])
})

test("any JSON value is read back from JSON and from YAML", () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "grapheme" }), (random) => {
      const json = JSON.stringify({ random }, null, "\t")
      const value = JSON.parse(json)
      expect(valueOf(json, "mcp.json")).toEqual(value)
      expect(valueOf(json)).toEqual(value)
      expect(valueOf(dump(value))).toEqual(value)
    }),
    { seed: 1, numRuns: 200 },
  )
})
