import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Ajv } from "ajv"
import { load } from "js-yaml"
import { expect, test } from "vitest"
import { Report } from "../../../generator/diagnostics/report.ts"
import { parseDocument } from "../../../generator/load/document.ts"
import { manifest, manifestSchema } from "../../../generator/resolve/keys/manifest.ts"
import { root } from "../../support/project.ts"
import { resolved } from "./resolved.ts"

const read = (path) => readFileSync(join(root, path), "utf8")

test("manifest.schema.json is current (npx tsx scripts/manifestSchema.ts writes it)", () => {
  expect(JSON.parse(read("manifest.schema.json"))).toEqual(manifestSchema)
})

const REPLACEMENTS = [
  null,
  true,
  false,
  -1,
  1,
  0.5,
  "",
  "two words",
  [],
  [null],
  ["a"],
  {},
  { a: 1 },
]

/** The value with one part replaced, removed or added to, in every such way. */
function* changesOf(value) {
  yield* REPLACEMENTS
  if (typeof value !== "object" || value === null) return
  if (!Array.isArray(value))
    yield* [
      { ...value, extra: {} },
      { ...value, "x-extra": {} },
    ]
  for (const [key, item] of Object.entries(value)) {
    if (!Array.isArray(value)) yield { ...value, [key]: undefined }
    for (const changed of changesOf(item)) {
      yield Array.isArray(value) ? value.with(Number(key), changed) : { ...value, [key]: changed }
    }
  }
}

const whole = load(read("test/fixtures/every-key/mcp.yaml"))

/** Each top-level key alone, which keeps the manifests small. */
const changed = Object.entries(whole).flatMap(([key, value]) =>
  Array.from(changesOf(value), (each) => JSON.stringify({ [key]: each })),
)

test("an editor and a build agree on every changed value", () => {
  const accepts = new Ajv({ allowUnionTypes: true }).compile(manifestSchema)
  // What stands in a schema's place is for the schema stage to refuse.
  const isAboutSchema = ({ params }) => String(params.type).startsWith("object,boolean")
  const disagreements = changed.filter((text) => {
    const report = new Report()
    const document = parseDocument("mcp.json", text, report)!
    manifest.read(document.value, { document, path: [] }, report)
    const isBuilt = report.diagnostics.every(({ severity }) => severity !== "error")
    return accepts(document.value) !== isBuilt && !accepts.errors?.some(isAboutSchema)
  })
  expect(changed.length).toBeGreaterThan(2000)
  expect(disagreements).toEqual([])
})

test("no changed value makes the resolver throw, or fail without an error", () => {
  for (const text of changed) {
    const { model, diagnostics } = resolved({ schemas: whole.schemas, ...JSON.parse(text) })
    expect(model !== undefined || diagnostics.length > 0, text).toBe(true)
  }
})
