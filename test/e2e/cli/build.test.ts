import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, readdirSync, renameSync, rmSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { afterEach, expect, test } from "vitest"
import { cli, makeProject, run } from "../../support/project.ts"
import { follow } from "../../support/served.ts"

const MANIFEST = "manifest/mcp.yaml"
const toolsNamed = (...names) => `tools:\n${names.map((name) => `  - name: ${name}\n`).join("")}`

let project
afterEach(() => project.remove())

const built = async (files = { [MANIFEST]: toolsNamed("one") }) => {
  project = makeProject(files)
  expect(await project.mcpgen("build")).toMatchObject({ code: 0, stderr: "" })
}
const at = (path) => join(project.dir, path)
const snapshot = (folder = "") =>
  Object.fromEntries(
    readdirSync(at(folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name).slice(project.dir.length + 1))
      .map((path) => [path.replaceAll("\\", "/"), project.read(path)]),
  )
const findings = async (...args) => {
  const { code, stdout } = await project.mcpgen(...args, "--format", "json")
  return [code, ...JSON.parse(stdout).map(({ code, file }) => `${code} ${file}`)]
}

test("--check names each changed, missing and leftover file, and writes nothing", async () => {
  await built()
  for (const [path, text] of Object.entries(snapshot())) {
    project.write(path, text.replaceAll("\n", "\r\n"))
  }
  expect(await findings("build", "--check")).toEqual([0])

  project.write("generated/server.ts", `${project.read("generated/server.ts")}// edited\n`)
  renameSync(at("generated/main.ts"), at("generated/old.ts"))
  project.write("generated/notes.md", "The author's own.")
  rmSync(at("handlers"), { recursive: true })
  const before = snapshot()
  expect(await findings("build", "--check")).toEqual([
    1,
    "changed-file generated/server.ts",
    "missing-file generated/main.ts",
    "leftover-file generated/old.ts",
  ])
  expect(snapshot()).toEqual(before)

  expect((await project.mcpgen("build")).stdout).toContain("2 files written, 1 removed")
  expect(project.read("generated/notes.md")).toBe("The author's own.")
})

test("a build that fails changes nothing", async () => {
  await built()
  project.write(MANIFEST, "tols: []")
  let before = snapshot()
  const { code, stderr } = await project.mcpgen("build")
  expect([code, stderr]).toEqual([1, expect.stringContaining("manifest/mcp.yaml:1:1 error")])
  expect(snapshot()).toEqual(before)

  project.write(MANIFEST, toolsNamed("two"))
  project.write("generated/README.md", "# The author's own")
  before = snapshot()
  expect(await findings("build")).toEqual([1, "foreign-file generated/README.md"])
  expect(snapshot()).toEqual(before)
})

test("a new entry gets a stub that compiles, and an old one's handler is kept", async () => {
  await built()
  const filled = project.read("handlers/mcp.ts").replace(/throw .*/, 'return   "mine" // kept')
  project.write("handlers/mcp.ts", filled)
  project.write(MANIFEST, `${toolsNamed("one", "two-b")}prompts: [{ name: three }]`)
  expect((await project.mcpgen("build")).stdout).toContain("Added 2 stubs to handlers/mcp.ts.")
  expect(await project.tsc()).toMatchObject({ code: 0, stdout: "" })

  const withStubs = project.read("handlers/mcp.ts")
  expect(withStubs).toContain('return   "mine" // kept')
  project.write(MANIFEST, toolsNamed("one", "two-b"))
  expect(await findings("build")).toEqual([0, "orphan-handler handlers/mcp.ts"])
  expect(project.read("handlers/mcp.ts")).toBe(withStubs)
})

test("a handlers file that no module uses is reported", async () => {
  await built({ [MANIFEST]: "include: [admin.yaml]", "manifest/admin.yaml": toolsNamed("one") })
  project.write(MANIFEST, toolsNamed("two"))
  expect(await findings("build")).toEqual([0, "orphan-handler handlers/admin.ts"])

  project.write("some/folder/.keep", "")
  const elsewhere = await run(process.execPath, [cli(), "build", at(MANIFEST)], {
    cwd: at("some/folder"),
  })
  expect(elsewhere.stderr).toContain("hint: run mcpgen in ../.., or set `paths`")
})

test("--out moves the output, and the library gives the same files", async () => {
  await built()
  const { compile } = await import(pathToFileURL(join(cli(), "../index.js")).href)
  const { files, diagnostics } = await compile(undefined, { cwd: project.dir })
  expect([Object.fromEntries(files), diagnostics]).toEqual([snapshot("generated"), []])
  expect(await compile("a.yaml", { sources: { "a.yaml": "tols: []" } })).toMatchObject({
    files: new Map(),
    diagnostics: [{ severity: "error", file: "a.yaml", line: 1 }],
  })

  expect(await project.mcpgen("build", "--out", "handlers")).toMatchObject({ code: 1 })
  await project.mcpgen("build", "--out", "src/mcp")
  expect(project.read("src/mcp/modules/mcp/module.ts")).toContain('"../../../../handlers/mcp.ts"')
})

test("--watch builds each save, follows new includes and outlives an error", async () => {
  project = makeProject({ [MANIFEST]: "include: [./more/extra.yaml]" })
  const child = spawn(process.execPath, [cli(), "build", "--watch"], { cwd: project.dir })
  const log = follow(child.stdout, child.stderr)
  try {
    await log.next(/Watching for changes/)
    expect(existsSync(at("generated"))).toBe(false)
    project.write("manifest/more/extra.yaml", toolsNamed("one"))
    await log.next(/Added 1 stub to handlers\/extra.ts/)
    project.write("manifest/more/extra.yaml", "tools: [")
    await log.next(/extra.yaml:\d+:\d+ error/)
    project.write("manifest/more/extra.yaml", toolsNamed("one", "two", "three"))
    await log.next(/Added 2 stubs/)
  } finally {
    child.kill()
    await once(child, "exit")
  }
  expect(await findings("build", "--check")).toEqual([0])
})

test.each([
  ["bild"],
  ["build", "--chek"],
  ["build", "--check", "--watch"],
  ["serve", "--http", "eighty"],
])("%s %s is wrong usage", async (...args) => {
  project = makeProject()
  expect(await project.mcpgen(...args)).toMatchObject({ code: 2, stdout: "" })
})
