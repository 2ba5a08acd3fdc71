import fc from "fast-check"
import { afterAll, beforeAll, expect, test } from "vitest"
import { compileCodecs, object } from "../../support/codecs.ts"
import { lintProject } from "../../support/generatedTests.ts"

const AWKWARD_NAMES = `
  __proto__ constructor toString index class default type properties $ref open definitions
  Schema Types Integer Nothing Error Object ReadonlyArray Symbol NaN T0Input 2fa a-b a_b a.b aB AB книга 本 💡 !
`.match(/\S+/g)

const text = fc
  .array(
    fc.oneof(
      fc.constantFrom("*/", "/*", "`", "${x}", '"', "'", "\\", "\u2028", "\r\n", "\0", "\ud800"),
      fc.constantFrom("@ts-expect-error", "\n// @ts-nocheck", "</script>", "\u202e"),
      fc.string({ unit: "binary", maxLength: 3 }),
    ),
    { minLength: 1, maxLength: 5 },
  )
  .map((parts) => parts.join(""))

const texts = [...new Set([...AWKWARD_NAMES, ...fc.sample(text, { seed: 35, numRuns: 60 })])]
const literally = (text) => `^${text.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&")}$`
const pointer = (name) => encodeURIComponent(name.replaceAll("~", "~0").replaceAll("/", "~1"))

/** A tool with `text` in each place where a schema can hold text. */
const toolWith = (text, at) => ({
  name: `t${at}`,
  inputSchema: object(
    {
      [text]: { const: text, default: text, description: text, title: text },
      listed: { enum: [{ [text]: text }], title: text },
      matched: { type: "string", pattern: literally(text), not: { const: `${text}.` } },
      byPattern: { type: "object", patternProperties: { [literally(text)]: false } },
    },
    { description: text },
  ),
})

// Each definition accepts only its own name, so that two that were confused would show.
const named = Object.fromEntries(AWKWARD_NAMES.map((name) => [name, { const: name }]))
const referring = (name, folder) => ({
  name,
  inputSchema: object(
    Object.fromEntries(AWKWARD_NAMES.map((key) => [key, { $ref: `#/${folder}/${pointer(key)}` }])),
    folder === "$defs" ? { $defs: named } : {},
  ),
})
const tools = [...texts.map(toolWith), referring("shared", "schemas"), referring("local", "$defs")]

let project
beforeAll(async () => {
  project = await compileCodecs({ schemas: named, tools })
})
afterAll(() => project?.remove())

test("any text works as a property, a constant, a default and a pattern", () => {
  for (const [at, text] of texts.entries()) {
    const sent = { listed: { [text]: text }, matched: text }
    const { value } = project.input(`t${at}`, sent)
    expect(Object.entries(value)).toEqual([[text, text], ...Object.entries(sent)])
    for (const wrong of [
      { [text]: "x" + text },
      { matched: "x" + text },
      { byPattern: { [text]: 1 } },
    ]) {
      expect(project.input(`t${at}`, wrong)).toHaveProperty("error")
    }
  }
})

test.each(["shared", "local"])("each %s definition keeps to itself, whatever its name", (tool) => {
  for (const name of AWKWARD_NAMES) {
    const accepted = AWKWARD_NAMES.filter(
      (sent) => "value" in project.input(tool, { [name]: sent }),
    )
    expect(accepted).toEqual([name])
  }
})

test("names do not depend on the manifest's order", async () => {
  const reversed = await compileCodecs({
    schemas: Object.fromEntries(Object.entries(named).reverse()),
    tools: [tools.at(-1), tools.at(-2), tools[0]],
  })
  const aliases = (compiled) =>
    compiled
      .generated("types")
      .match(/^export type .*/gm)
      .sort()
  const [before, after] = [aliases(project), aliases(reversed)]
  reversed.remove()
  expect(before).toHaveLength(2 * AWKWARD_NAMES.length)
  expect(after).toEqual(before)
})

test("the code passes strict tsc and the linter", async () => {
  expect(await project.tsc()).toMatchObject({ code: 0, stdout: "" })
  expect(await lintProject(project)).toBe("")
})
