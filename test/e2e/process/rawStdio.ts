import { spawn } from "node:child_process"
import { once } from "node:events"
import { cpSync } from "node:fs"
import { join } from "node:path"
import { afterAll, beforeAll, expect, onTestFinished } from "vitest"
import { makeProject, root } from "../../support/project.ts"
import { follow } from "../../support/served.ts"

export const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`

export const call = (id, name, input = {}) =>
  line({ method: "tools/call", params: { name, arguments: input }, id })

const handshake =
  line({
    id: 0,
    method: "initialize",
    params: {
      protocolVersion: "2025-11-25",
      capabilities: { roots: {} },
      clientInfo: { name: "test", version: "1" },
    },
  }) + line({ method: "notifications/initialized" })

/** Bundles test/fixtures/process once for a test file, and starts it with bare pipes. */
export const useProcessFixture = () => {
  const project = makeProject()
  cpSync(join(root, "test/fixtures/process"), project.dir, { recursive: true })
  beforeAll(async () => expect(await project.mcpgen("bundle")).toMatchObject({ code: 0 }))
  afterAll(project.remove)

  const start = ({ args = [], env = {} } = {}) => {
    const child = spawn(process.execPath, ["dist/server.mjs", ...args], {
      cwd: project.dir,
      env: { ...process.env, ...env },
    })
    onTestFinished(() => void child.kill("SIGKILL"))
    const [out, log] = [follow(child.stdout), follow(child.stderr)]
    const linesOf = ({ text }) => text().split("\n").slice(0, -1)
    const messages = () => linesOf(out).map((text) => JSON.parse(text))
    const answer = async (id) => {
      const find = () => messages().find((message) => message.id === id && !message.method)
      while (!find()) await out.next(/\n/)
      return find()
    }
    // The server may have ended, as some tests intend.
    child.stdin.on("error", () => {}).write(handshake)
    return {
      child,
      out,
      log,
      messages,
      answer,
      textOf: async (id) => (await answer(id)).result.content[0].text,
      send: (...parts) => child.stdin.write(Buffer.concat(parts.map((part) => Buffer.from(part)))),
      logs: () => linesOf(log).flatMap((text) => (text.startsWith("{") ? [JSON.parse(text)] : [])),
      exitCode: once(child, "close").then(([code]) => code),
    }
  }
  return { project, start }
}
