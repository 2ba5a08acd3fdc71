import { afterAll, beforeAll, expect, test } from "vitest"
import { fixtureFiles } from "../../support/generatedTests.ts"
import { cli, makeProject } from "../../support/project.ts"
import { startServed } from "../../support/served.ts"

let project, server
beforeAll(async () => {
  const manifests = Object.entries(fixtureFiles("every-entry")).filter(([path]) =>
    path.startsWith("manifest"),
  )
  project = makeProject(Object.fromEntries(manifests))
  server = await startServed(project.dir, [cli(), "serve", "--mock"], { modern: true })
})
afterAll(async () => {
  await server.stop()
  project.remove()
})

const call = (name, input = {}) => server.client.callTool({ name, arguments: input })
const read = async (uri) => (await server.client.readResource({ uri })).contents[0].text
const prompt = async (name, input) =>
  (await server.client.getPrompt({ name, arguments: input })).messages[0].content.text

test("a tool answers with the example whose arguments match, in any order and with defaults", async () => {
  const rye = { name: "rye", price: 4, grains: ["rye"] }
  expect((await call("find_loaf", { currency: "EUR", name: "rye" })).structuredContent).toEqual(rye)
  expect((await call("find_loaf", { name: "spelt", currency: "GBP" })).structuredContent.name).toBe(
    "other",
  )
  expect(await server.call("place-order", { loaf: "wheat" })).toBe("Order 99")
  expect((await call("photo")).content).toMatchObject([
    { type: "image", data: "AQID" },
    { type: "resource_link" },
  ])
})

test("an example's failure is a declared failure", async () => {
  expect(await call("find_loaf", { name: "brick" })).toMatchObject({
    isError: true,
    content: [{ text: '{"missing":"brick"}' }],
  })
  expect(await call("place-order", { loaf: "brick" })).toMatchObject({
    isError: true,
    content: [{ text: "Sold out." }],
  })
})

test("a partial example is filled up until it satisfies the schema", async () => {
  const { structuredContent } = await call("find_loaf", { name: "spelt" })
  expect(structuredContent).toEqual({
    name: expect.any(String),
    price: 5,
    grains: expect.any(Array),
  })
})

test("with no example, a tool gives a fixed value of its schema, or else its arguments", async () => {
  const first = await call("find_loaf", { name: "unheard of" })
  expect(first).toMatchObject({ isError: false, structuredContent: { price: expect.any(Number) } })
  expect(await call("find_loaf", { name: "another" })).toEqual(first)
  expect(await server.call("place-order", { loaf: "bun" })).toBe('{"loaf":"bun"}')
})

test("arguments are validated", async () => {
  expect(await call("find_loaf", { name: "" })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("name") }],
  })
})

test("a read answers with its example, or else with its typed variables", async () => {
  expect(await read("bakery://menu")).toBe('["rye","spelt"]')
  expect(await read("bakery://loaves/rye?size=small&slices=3")).toBe("rye in 3")
  expect(JSON.parse(await read("bakery://loaves/pain%20perdu"))).toEqual({
    name: "pain perdu",
    slices: 12,
  })
  await expect(read("bakery://loaves/brick")).rejects.toThrow(/not found/)
})

test("the example of a binary resource is sent as bytes", async () => {
  const uri = "office://logo"
  expect((await server.client.readResource({ uri })).contents).toEqual([
    { uri, mimeType: "image/png", blob: "AQID" },
  ])
})

test("a prompt with no messages gives what its example contains, or else its arguments", async () => {
  expect(await prompt("complain", { about: "crust" })).toBe("the crust")
  expect(await prompt("complain", { about: "crumbs" })).toBe('{"about":"crumbs"}')
})
