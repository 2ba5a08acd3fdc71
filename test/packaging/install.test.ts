import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs"
import { tmpdir } from "node:os"
import { basename, join } from "node:path"
import { pathToFileURL } from "node:url"
import { afterAll, expect, test } from "vitest"
import { root, run } from "../support/project.ts"
import { startServed } from "../support/served.ts"

const scratch = mkdtempSync(join(tmpdir(), "mcpgen-packaging-"))
afterAll(() => rmSync(scratch, { recursive: true, force: true }))

// As in a user's shell: `npm run` puts the checkout's own tools on the path.
const env = {
  ...process.env,
  PATH: process.env.PATH.split(":")
    .filter((folder) => !folder.startsWith(root))
    .join(":"),
  npm_config_audit: "false",
  npm_config_prefer_offline: "true",
}

/** Runs commands in a folder, each of which must succeed. */
const shellIn = (name) => {
  const cwd = join(scratch, name)
  mkdirSync(cwd, { recursive: true })
  const shell = async (command, ...args) => {
    const { code, stdout, stderr } = await run(command, args, { cwd, env })
    expect(code, `${command} ${args.join(" ")}\n${stdout}\n${stderr}`).toBe(0)
    return stdout
  }
  const commit = async () => {
    await shell("git", "init", "--initial-branch=main")
    await shell("git", "add", ".")
    await shell(
      "git",
      "-c",
      "user.name=test",
      "-c",
      "user.email=test@localhost",
      "commit",
      "-m",
      "All",
    )
  }
  return Object.assign(shell, {
    cwd,
    commit,
    mcpgen: (...args) => shell("npx", "--no", "--", "mcpgen", ...args),
  })
}

const expectToServe = async (cwd, ...args) => {
  for (const http of [false, true]) {
    const server = await startServed(cwd, args, { http, modern: http })
    const answer = await server
      .call("convert_length", { value: 2, from: "km" })
      .finally(server.stop)
    expect(JSON.parse(answer)).toEqual({ value: 2000, unit: "m" })
  }
}

const expectToWork = async (project) => {
  await project("npm", "install")
  await project("npm", "run", "build")
  await project("npm", "test")
  await expectToServe(project.cwd, "node_modules/mcpgen/dist/cli.js", "serve")
  const lock = JSON.parse(readFileSync(join(project.cwd, "package-lock.json"), "utf8"))
  expect(lock.packages["node_modules/mcpgen"].resolved).toMatch(/^(?:git\+)?file:/)
}

test("from a tarball, a project works, and goes on working without mcpgen", async () => {
  const tools = shellIn("tools")
  await run("npm", ["pack", "--pack-destination", tools.cwd], { cwd: root })
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"))
  await tools("npm", "init", "--yes")
  await tools("npm", "install", `./mcpgen-${version}.tgz`)
  await tools.mcpgen("init", "../from-tarball")
  rmSync(join(tools.cwd, "node_modules"), { recursive: true })

  const project = shellIn("from-tarball")
  await expectToWork(project)
  await expectToServe(project.cwd, "node_modules/mcpgen/dist/cli.js", "serve", "--watch")
  await project("npm", "run", "bundle")
  await expectToServe(project.cwd, "dist/server.mjs")

  const library = join(project.cwd, "handlers/library.ts")
  writeFileSync(
    library,
    'import { compile } from "mcpgen"\nconsole.log((await compile()).files.has("generated/main.ts"))',
  )
  await project("npm", "run", "compile")
  expect(await project("node", "dist/handlers/library.js")).toBe("true\n")
  rmSync(library)

  await project("npm", "uninstall", "mcpgen")
  expect(existsSync(join(project.cwd, "node_modules/mcpgen"))).toBe(false)
  await project("npm", "run", "compile")
  await project("npm", "test")
  await expectToServe(project.cwd, "dist/generated/main.js")
  if (process.features.typescript) await expectToServe(project.cwd, "generated/main.ts")
})

test("from a git URL, a project works, and so does each step of its workflow", async () => {
  const repository = shellIn("repository")
  const isSource = (path) => !["node_modules", ".git", ".tmp", "dist"].includes(basename(path))
  cpSync(root, repository.cwd, { recursive: true, filter: isSource })
  await repository.commit()

  const project = shellIn("from-git")
  await project("npm", "init", "--yes")
  await project("npm", "install", "--save-dev", `git+${pathToFileURL(repository.cwd)}`)
  await project.mcpgen("init")
  await expectToWork(project)

  await project.commit()
  const workflow = readFileSync(join(project.cwd, ".github/workflows/ci.yml"), "utf8")
  const steps = Array.from(workflow.matchAll(/^[ -]+run: (.+)$/gm), ([, command]) => command)
  expect(steps).toHaveLength(6)
  const script = ["BASE=main", "GITHUB_STEP_SUMMARY=summary.md", ...steps].join("\n")
  await project("bash", "-eo", "pipefail", "-c", script)
})
