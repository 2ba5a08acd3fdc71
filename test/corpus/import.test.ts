import { readdirSync, readFileSync } from "node:fs"
import { load } from "js-yaml"
import { expect, onTestFinished, test } from "vitest"
import { runGeneratedTests } from "../support/generatedTests.ts"
import { makeProject, testData } from "../support/project.ts"

const importInto = async (source) => {
  const project = makeProject()
  onTestFinished(project.remove)
  const { code, stderr } = await project.mcpgen("import", source, "--to", "manifest/mcp.yaml")
  expect(code, stderr).toBe(0)
  return { project, manifest: load(project.read("manifest/mcp.yaml")) }
}

test.for([
  ["demo-mcp.yaml", 5],
  ["probo-specification.yaml", 341],
])(
  "the Go tool's %s imports, builds, type-checks and passes its tests",
  async ([file, toolCount]) => {
    const source = testData("go-mcpgen", file)
    const { project, manifest } = await importInto(source)
    const { components } = load(readFileSync(source, "utf8"))
    expect(manifest.tools).toHaveLength(toolCount)
    expect(Object.keys(manifest.schemas)).toEqual(Object.keys(components.schemas))

    const build = await project.mcpgen("build")
    expect(build.code, build.stderr).toBe(0)
    expect(await project.tsc()).toMatchObject({ code: 0, stdout: "" })
    const { code, problems, passed, todo } = await runGeneratedTests(project)
    console.log(`${file}: ${toolCount} tools, ${passed.length} tests passed, ${todo.length} todo`)
    expect(code, problems).toBe(0)
    expect(passed.length).toBeGreaterThan(toolCount)
  },
)

test.for(readdirSync(testData("catalogs")))(
  "%s becomes YAML with nothing changed",
  async (file) => {
    const source = testData("catalogs", file)
    expect((await importInto(source)).manifest).toEqual(JSON.parse(readFileSync(source, "utf8")))
  },
)
