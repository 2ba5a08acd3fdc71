import { spawnSync } from "node:child_process"
import { existsSync, readdirSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { afterEach, beforeEach, expect, test } from "vitest"
import { withHeader } from "../../../generator/emit/header.ts"
import { driftOf, mend } from "../../../generator/write/generatedFolder.ts"
import { makeProject } from "../../support/project.ts"

const CLEAN = { changed: [], missing: [], leftover: [], foreign: [] }
const filesOf = (texts) =>
  new Map(Object.entries(texts).map(([path, text]) => [path, withHeader(path, `${text}\n`)]))
const FILES = filesOf({ "main.ts": "1", "modules/a/x.ts": "2", "README.md": "3" })

let project, folder
const build = (files) => mend(folder, files, driftOf(folder, files))
beforeEach(() => {
  project = makeProject()
  folder = join(project.dir, "out")
  build(FILES)
})
afterEach(() => project.remove())

test("it names changed, missing and leftover files, and mends them", () => {
  const next = filesOf({ "main.ts": "new", "modules/b/x.ts": "2", "README.md": "3" })
  expect(driftOf(folder, next)).toEqual({
    changed: ["main.ts"],
    missing: ["modules/b/x.ts"],
    leftover: ["modules/a/x.ts"],
    foreign: [],
  })
  const untouched = statSync(join(folder, "README.md"))
  build(next)
  expect(driftOf(folder, next)).toEqual(CLEAN)
  expect(readdirSync(join(folder, "modules"))).toEqual(["b"])
  expect(statSync(join(folder, "README.md"))).toMatchObject({
    ino: untouched.ino,
    mtimeMs: untouched.mtimeMs,
  })
})

test("converted line ends and a byte-order mark are no drift", () => {
  for (const [path, text] of FILES) {
    project.write(`out/${path}`, `\ufeff${text.replaceAll("\n", "\r\n")}`)
  }
  expect(driftOf(folder, FILES)).toEqual(CLEAN)
})

test("what mcpgen did not write here is neither deleted nor overwritten", () => {
  const generated = withHeader("x.ts", "")
  const others = {
    "main.ts": "mine",
    "modules/a/notes.ts": "mine",
    "main.js": generated,
    "main.d.ts": generated,
    "node_modules/p/x.ts": generated,
    "other/main.ts": generated,
    "other/runtime/x.ts": generated,
    "../elsewhere/x.ts": generated,
  }
  for (const [path, text] of Object.entries(others)) project.write(`out/${path}`, text)
  symlinkSync(join(project.dir, "elsewhere"), join(folder, "link"), "junction")
  const next = filesOf({ "main.ts": "1" })
  expect(driftOf(folder, next).foreign).toEqual(["main.ts"])
  build(next)
  for (const [path, text] of Object.entries(others)) expect(project.read(`out/${path}`)).toBe(text)
  expect(existsSync(join(folder, "modules/a/x.ts"))).toBe(false)
})

test("the next build mends an interrupted one, and spares the drafts of a running one", () => {
  const abandoned = `main.ts.${spawnSync(process.execPath, ["-e", "0"]).pid}.mcpgen-draft`
  const inUse = `main.ts.${process.ppid}.mcpgen-draft`
  project.write(`out/${abandoned}`, "// Gen")
  project.write(`out/${inUse}`, "// Gen")
  project.write("out/main.ts", "")
  project.write("out/modules/a/x.ts", `<<<<<<< HEAD\n${FILES.get("modules/a/x.ts")}`)
  build(FILES)
  expect(driftOf(folder, FILES)).toEqual(CLEAN)
  expect(readdirSync(folder).filter((name) => name.endsWith("draft"))).toEqual([inUse])
})

test("a write that fails leaves the previous output whole", () => {
  project.write("out/blocked", "a file, where a folder is needed")
  const next = filesOf({ "main.ts": "new", "blocked/x.ts": "" })
  const drift = {
    ...CLEAN,
    changed: ["main.ts"],
    missing: ["blocked/x.ts"],
    leftover: ["README.md"],
  }
  expect(() => mend(folder, next, drift)).toThrow("blocked")
  expect(driftOf(folder, FILES)).toEqual(CLEAN)
  expect(readdirSync(folder).sort()).toEqual(["README.md", "blocked", "main.ts", "modules"])
})
