// A fixture is a manifest's diff. Beside it are the changes that it makes, and those of undoing it.
import { readdirSync, readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { diff } from "../../../generator/diff/diff.ts"
import { formatChanges } from "../../../generator/diff/format.ts"
import { modelOf } from "../../support/model.ts"
import { root } from "../../support/project.ts"

const folder = `${root}/test/fixtures/diff`

const names = readdirSync(folder).flatMap((file) => file.match(/^(.*)\.diff$/)?.[1] ?? [])

const modelsOf = (name) =>
  ["+", "-"].map((other) => {
    const lines = readFileSync(`${folder}/${name}.diff`, "utf8").split("\n")
    return modelOf(
      lines.flatMap((line) => (line.startsWith(other) ? [] : line.slice(1))).join("\n"),
    )
  })

test.each(names.filter((name) => !name.startsWith("same-")))("%s", async (name) => {
  const [before, after] = modelsOf(name)
  const [done, undone] = [diff(before, after), diff(after, before)].map((changes) =>
    formatChanges(changes, "text"),
  )
  await expect(`${done}\n\n--- undone ---\n\n${undone}\n`).toMatchFileSnapshot(
    `${folder}/${name}.txt`,
  )
  expect(diff(after, modelsOf(name)[1])).toEqual([])
})

test.each(names.filter((name) => name.startsWith("same-")))("%s is no change", (name) => {
  const [before, after] = modelsOf(name)
  expect([...diff(before, after), ...diff(after, before)]).toEqual([])
})

test("an entry may move to another module, unless an endpoint loses it", () => {
  const tools = [{ name: "ship" }]
  const changesWith = (http) =>
    diff(
      modelOf({ http, include: ["admin.yaml"], tools }, { "manifest/admin.yaml": "tools: []" }),
      modelOf(
        { http, include: ["admin.yaml"] },
        { "manifest/admin.yaml": JSON.stringify({ tools }) },
      ),
    )
  expect(changesWith({})).toEqual([])
  expect(changesWith({ endpoints: [{ path: "/mcp", modules: ["mcp"] }] })).toMatchObject([
    { level: "breaking", code: "endpoint" },
  ])
})

test("a name cannot break the Markdown table", () => {
  const changes = diff(modelOf({ prompts: [{ name: "a|b<img>" }] }), modelOf({}))
  expect(formatChanges(changes, "markdown")).toContain(
    '| prompt "a&#124;b&lt;img&gt;" | was removed | manifest/mcp.yaml:1 |',
  )
})
