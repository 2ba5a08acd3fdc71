import { readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { afterEach, expect, test } from "vitest"
import { makeProject } from "../../support/project.ts"

let project
afterEach(() => project.remove())

const folderWith = (files) => {
  project = makeProject()
  for (const name of readdirSync(project.dir)) rmSync(join(project.dir, name))
  for (const [path, text] of Object.entries(files)) project.write(path, text)
}

test("a new project is built, lints clean, type-checks and passes its tests", async () => {
  folderWith({})
  expect(await project.mcpgen("init")).toMatchObject({ code: 0, stderr: "" })
  expect(await project.mcpgen("build", "--check")).toMatchObject({ code: 0, stderr: "" })
  expect(await project.mcpgen("lint", "--strict")).toMatchObject({ code: 0 })
  expect(await project.tsc()).toMatchObject({ code: 0, stdout: "" })
  expect(await project.vitest("--maxWorkers=1", "--testTimeout=120000")).toMatchObject({ code: 0 })
  expect(project.read(".gitignore")).toContain("node_modules")
  expect(JSON.parse(project.read("package.json")).devDependencies.mcpgen).toBe("file:../..")
})

test("it adds to the package that mcpgen was installed in, and overwrites nothing", async () => {
  const mcpgen = "github:someone/mcpgen#v1"
  folderWith({
    "My Server/README.md": "Mine.",
    "My Server/package.json": JSON.stringify({
      name: "mine",
      type: "commonjs",
      scripts: { test: 'echo "Error: no test specified" && exit 1', lint: "mine" },
      dependencies: { mcpgen },
    }),
  })
  expect((await project.mcpgen("init", "My Server")).stdout).toContain("Kept your own README.md.")
  const merged = JSON.parse(project.read("My Server/package.json"))
  expect(merged).toMatchObject({
    name: "mine",
    type: "module",
    scripts: { test: "vitest run", lint: "mine" },
    dependencies: { mcpgen, effect: expect.stringMatching(/^\d/) },
  })
  expect(merged.devDependencies).not.toHaveProperty("mcpgen")
  expect(project.read("My Server/README.md")).toBe("Mine.")
  expect(project.read("My Server/manifest/mcp.yaml")).toContain('name: "my-server"')
})

test.each([
  [{ "manifest/mcp.json": "{}" }, "exists already"],
  [{ "index.js": "", "package.json": "{}" }, "CommonJS"],
  [{ "package.json": "{" }, "package.json cannot be read"],
])("it refuses a folder with %j", async (files, reason) => {
  folderWith(files)
  const before = readdirSync(project.dir)
  expect(await project.mcpgen("init")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(reason),
  })
  expect(readdirSync(project.dir)).toEqual(before)
})
