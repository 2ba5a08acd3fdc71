import { describe, expect, it } from "vitest"
import { call, line, useProcessFixture } from "./rawStdio.ts"

const { start } = useProcessFixture()

it("keeps stdout for the protocol", async () => {
  const server = start()
  server.child.stdin.end(call(1, "noisy"))
  expect(await server.exitCode).toBe(0)
  expect(server.messages().map(({ id }) => id)).toEqual([0, 1])
  for (const source of ["at load", "from console", "from stdout", "from Effect"]) {
    expect(server.log.text()).toContain(`noise ${source}`)
  }
})

describe("a bad line is refused, and its neighbours are answered", () => {
  const nested = `${"[".repeat(40_000)}${"]".repeat(40_000)}`
  it.each([
    ["too large", call(2, "echo", { text: "x".repeat(5e6) }), 2, -32600, /larger than 100000/],
    ["too deep", call(2, "echo", { text: 0 }).replace(":0", `:${nested}`), 2, -32600, /than 16/],
    ["not UTF-8", Buffer.from(call(2, "echo", { text: "é" }), "latin1"), 2, -32700, /UTF-8/],
    ["not JSON", "{oops\n", null, -32700, /pars|JSON/i],
    ["not a message", "42\n", null, -32600, /request/i],
    ["null", "null\n", null, -32600, /request/i],
  ])("%s", async (_, bad, id, code, message) => {
    const server = start()
    server.send(call(1, "echo", { text: "before" }), bad, call(3, "echo", { text: "after" }))
    server.child.stdin.end()
    expect(await server.exitCode).toBe(0)
    expect([await server.textOf(1), await server.textOf(3)]).toEqual(["before", "after"])
    expect(server.messages().filter(({ error }) => error)).toMatchObject([
      { id, error: { code, message: expect.stringMatching(message) } },
    ])
  })
})

it("refuses a call whose parameters are malformed", async () => {
  const malformed = [
    undefined,
    { name: 1 },
    { name: "echo", arguments: "text" },
    { name: "echo", arguments: { text: "a" }, _meta: { progressToken: {} } },
  ]
  const server = start()
  server.send(
    ...malformed.map((params, index) => line({ id: index + 1, method: "tools/call", params })),
  )
  server.child.stdin.end()
  expect(await server.exitCode).toBe(0)
  expect(
    server
      .messages()
      .slice(1)
      .map(({ error }) => error),
  ).toEqual(malformed.map(() => ({ code: -32602, message: "Invalid method parameters" })))
})

it("takes CRLF, blank lines, and a last line with no line feed", async () => {
  const server = start()
  server.send(call(1, "echo", { text: "a" }).replace("\n", "\r\n"), "\r\n\n  \n")
  server.child.stdin.end(call(2, "echo", { text: "b" }).trimEnd())
  expect(await server.exitCode).toBe(0)
  expect(server.messages().map(({ id }) => id)).toEqual([0, 1, 2])
})

it("fails a call whose question gets an oversized answer", async () => {
  const server = start()
  server.send(call("asking", "ask"))
  await server.out.next(/roots\/list.*\n/)
  const { id } = server.messages().find(({ method }) => method === "roots/list")
  server.send(line({ id, result: { roots: [{ uri: `file:///${"x".repeat(200_000)}` }] } }))
  expect((await server.answer("asking")).result.isError).toBe(true)
})

describe("at the end of stdin", () => {
  it("finishes a running call, releases services and exits 0", async () => {
    const server = start()
    server.child.stdin.end(call(1, "gated"))
    await server.log.next(/gated started/)
    server.child.kill("SIGHUP")
    expect(await server.exitCode).toBe(0)
    expect(await server.textOf(1)).toBe("finished")
    expect(server.log.text()).toContain("released")
  })

  it("writes out an answer that is larger than the pipe", async () => {
    const server = start()
    server.child.stdin.end(call(1, "echo", { text: "é", times: 2e6 }))
    expect(await server.exitCode).toBe(0)
    expect(await server.textOf(1)).toHaveLength(2e6)
  })

  it("stops waiting for an answer that can no longer come", async () => {
    const server = start()
    server.send(call(1, "ask"))
    await server.out.next(/roots\/list/)
    server.child.stdin.end()
    expect(await server.exitCode).toBe(0)
    expect((await server.answer(1)).result.isError).toBe(true)
  })
})

it("exits 0 when its client stops reading", async () => {
  const server = start()
  await server.answer(0)
  server.child.stdout.destroy()
  server.send(line({ id: 1, method: "ping" }))
  expect(await server.exitCode).toBe(0)
})
