import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { formatDiagnostics } from "../../../generator/diagnostics/format.ts"
import { resolveManifest } from "../../../generator/resolve/manifest.ts"
import { root } from "../../support/project.ts"
import { resolved } from "./resolved.ts"

const fixtures = join(root, "test/fixtures/diagnostics")

test.each(readdirSync(fixtures))("%s", async (name) => {
  const cwd = join(fixtures, name)
  const file = existsSync(join(cwd, "mcp.json")) ? "mcp.json" : "mcp.yaml"
  const { model, diagnostics } = resolveManifest(file, { cwd })
  expect(diagnostics).not.toEqual([])
  expect(diagnostics.filter(({ hint }) => hint === "")).toEqual([])
  expect(model === undefined).toBe(diagnostics.some(({ severity }) => severity === "error"))
  await expect(formatDiagnostics(diagnostics, "text")).toMatchFileSnapshot(
    join(cwd, "expected.txt"),
  )
})

describe("formats", () => {
  const { diagnostics } = resolved("server:\n  nmae: 100%\n")
  const message = '"server" has no key "nmae"'

  test("json has exactly the documented fields", () => {
    expect(JSON.parse(formatDiagnostics(diagnostics, "json"))).toEqual([
      {
        severity: "error",
        code: "unknown-key",
        message,
        file: "manifest/mcp.yaml",
        line: 2,
        column: 3,
        hint: 'did you mean "name"?',
      },
    ])
  })

  test("github keeps each on one line", () => {
    expect(formatDiagnostics([{ ...diagnostics[0], file: "a,b.yaml" }], "github")).toBe(
      `::error file=a%2Cb.yaml,line=2,col=3,title=unknown-key::${message}%0Ahint: did you mean "name"?\n`,
    )
  })

  test("text shows only the part of a long line around the mistake", () => {
    const tools = Array.from({ length: 500 }, (_, index) => ({ name: `tool${index}` }))
    const text = formatDiagnostics(
      resolved({ tools: tools.with(250, { name: "a", oops: 1 }) }).diagnostics,
      "text",
    )
    const [, excerpt, caret] = text.split("\n")
    expect(excerpt.length).toBeLessThan(140)
    expect(excerpt.slice(caret.indexOf("^"))).toMatch(/^"oops"/)
  })

  test("text cannot drive the terminal", () => {
    const text = formatDiagnostics(resolved('"\\e[2J\u202e": 1').diagnostics, "text")
    expect(text).toContain("unknown-key")
    expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u)
  })
})
