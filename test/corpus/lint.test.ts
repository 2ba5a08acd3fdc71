import { readdirSync, readFileSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { diff } from "../../generator/diff/diff.ts"
import { lint } from "../../generator/lint/lint.ts"
import { modelOf } from "../support/model.ts"
import { testData } from "../support/project.ts"

describe.each(readdirSync(testData("catalogs")))("%s", (file) => {
  const text = readFileSync(testData("catalogs", file), "utf8")

  test("has no lint error, as a server that clients use should not", () => {
    expect(lint(modelOf(text)).findings.filter(({ severity }) => severity === "error")).toEqual([])
  })

  test("is unchanged by reversing its tools, branches, enums and required names", () => {
    const unordered = ["tools", "anyOf", "oneOf", "allOf", "enum", "required", "type"]
    const reversed = JSON.parse(text, (key, value) =>
      unordered.includes(key) && Array.isArray(value) ? value.toReversed() : value,
    )
    expect(diff(modelOf(text), modelOf(reversed))).toEqual([])
  })

  test("is only widened by dropping its inputs' limits", () => {
    const limits = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"]
    const widened = JSON.parse(text)
    for (const tool of widened.tools) {
      tool.inputSchema = JSON.parse(JSON.stringify(tool.inputSchema), (key, value) =>
        limits.includes(key) && typeof value === "number" ? undefined : value,
      )
    }
    const changes = diff(modelOf(text), modelOf(widened))
    const others = changes.filter(({ level }) => level !== "compatible")
    expect(others.map(({ subject, message }) => `${subject}: ${message}`)).toEqual([])
  })
})
