import * as Schema from "effect/Schema"
import { describe, expect, test } from "vitest"
import { GENERATIONS, moduleOf, serveOne, subscribe, until } from "../../support/inProcess.ts"

describe.each(GENERATIONS)("on %s", (version) => {
  const notFound = version === "2026-07-28" ? -32602 : -32002

  test("a resource is text, bytes, JSON or several parts, and is read afresh", async () => {
    let reads = 0
    const { client } = await serveOne(version, {
      resources: {
        fixed: { content: { blob: "AQID" }, descriptor: { mimeType: "image/png" } },
        text: () => `read ${++reads}`,
        bytes: async () => Buffer.of(1, 2, 3),
        json: () => null,
        parts: {
          descriptor: { mimeType: "text/plain" },
          run: (ctx) =>
            ctx.contents([
              { text: ctx.uri },
              { uri: "test://parts/2", mimeType: "image/png", blob: "AQID" },
            ]),
        },
      },
    })
    const read = async (name) => (await client.readResource({ uri: `test://${name}` })).contents
    expect(await read("fixed")).toEqual([
      { uri: "test://fixed", mimeType: "image/png", blob: "AQID" },
    ])
    expect([...(await read("text")), ...(await read("text"))].map(({ text }) => text)).toEqual([
      "read 1",
      "read 2",
    ])
    expect(await read("bytes")).toEqual([{ uri: "test://bytes", blob: "AQID" }])
    expect(await read("json")).toEqual([
      { uri: "test://json", mimeType: "application/json", text: "null" },
    ])
    expect(await read("parts")).toEqual([
      { uri: "test://parts", mimeType: "text/plain", text: "test://parts" },
      { uri: "test://parts/2", mimeType: "image/png", blob: "AQID" },
    ])
  })

  test("a reload tells subscribers of the fixed resources that it changed", async () => {
    const resources = (text) => ({ same: { content: { text: "" } }, edited: { content: { text } } })
    const { client, catalog, run } = await serveOne(version, { resources: resources("old") })
    await subscribe(client, "test://same", "test://edited")
    await run(catalog.load(moduleOf("main", { resources: resources("new") })))
    await until(() => client.heard("resources/updated").length > 0)
    expect(client.heard("resources/updated").map(({ uri }) => uri)).toEqual(["test://edited"])
  })

  test("templates fall through, and take any URI that RFC 6570 can make", async () => {
    const { client } = await serveOne(version, {
      templates: {
        byNumber: {
          uriTemplate: "doc://{id}",
          parameters: Schema.Struct({ id: Schema.FiniteFromString }),
          run: ({ id }, ctx) => (id === 0 ? ctx.notFound() : { number: id }),
        },
        byPath: { uriTemplate: "doc://{+path}{?q}", run: (variables) => variables },
        urn: { uriTemplate: "urn:a:b:{n}", run: (variables) => variables },
        file: { uriTemplate: "{n}.json", run: (variables) => variables },
      },
    })
    const read = async (uri) => JSON.parse((await client.readResource({ uri })).contents[0].text)
    expect(await read("doc://7")).toEqual({ number: 7 })
    expect(await read("doc://0")).toEqual({ path: "0" })
    expect(await read("doc://a//b%2525/?q=%C3%A9")).toEqual({ path: "a//b%25/", q: "é" })
    expect(await read(`urn:a:b:${"x".repeat(5000)}`)).toEqual({ n: "x".repeat(5000) })
    expect(await read("a.json")).toEqual({ n: "a" })
    expect((await client.raw("resources/read", { uri: "doc://%E0%A4%A" })).error.code).toBe(
      notFound,
    )
  })

  test("not found and a defect are errors of their own, and the defect is scrubbed", async () => {
    const crash = () => Promise.reject(new Error("hunter2"))
    const { client, logs } = await serveOne(version, {
      resources: { gone: (ctx) => ctx.notFound(), crash },
      prompts: { crash },
    })
    const errorOf = async (uri) => (await client.raw("resources/read", { uri })).error
    expect(await errorOf("test://none")).toMatchObject({ code: notFound })
    expect(JSON.stringify(await errorOf("test://gone"))).toBe(
      JSON.stringify(await errorOf("test://none")).replaceAll("none", "gone"),
    )
    expect(await errorOf("test://crash")).toEqual({
      code: -32603,
      message: "The resource failed because of an internal error.",
    })
    expect((await client.raw("prompts/get", { name: "crash" })).error).toEqual({
      code: -32603,
      message: "The prompt failed because of an internal error.",
    })
    expect(logs.filter((line) => line.includes("hunter2"))).toHaveLength(2)
  })

  test("a prompt's arguments are checked, substituted once, and stay one value in a URI", async () => {
    const { client } = await serveOne(
      version,
      {
        templates: {
          shelf: {
            uriTemplate: "shelf://{name}",
            run: ({ name }, ctx) => (name === "none" ? ctx.notFound() : name),
          },
        },
        prompts: {
          browse: {
            parameters: Schema.Struct({
              shelf: Schema.String,
              note: Schema.optionalKey(Schema.String),
            }),
            messages: [
              { role: "user", resource: ["shelf://", { argument: "shelf" }] },
              { role: "assistant", text: [{ argument: "shelf" }, "|", { argument: "note" }, "|"] },
              { role: "user", media: "image", mimeType: "image/png", data: "AQID" },
            ],
          },
        },
      },
      // The embedded resource takes no place of its own.
      { limits: { concurrency: 1 } },
    )
    const get = (args) => client.getPrompt({ name: "browse", arguments: args })
    expect((await get({ shelf: "a/{{note}}?" })).messages).toEqual([
      {
        role: "user",
        content: {
          type: "resource",
          resource: { uri: "shelf://a%2F%7B%7Bnote%7D%7D%3F", text: "a/{{note}}?" },
        },
      },
      { role: "assistant", content: { type: "text", text: "a/{{note}}?||" } },
      { role: "user", content: { type: "image", mimeType: "image/png", data: "AQID" } },
    ])
    await expect(get({})).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining("shelf"),
    })
    await expect(get({ shelf: "none" })).rejects.toThrow("Resource 'shelf://none' not found")
  })

  test("a blank optional argument is absent, unless it is a valid value", async () => {
    const parameters = Schema.Struct({
      topic: Schema.NonEmptyString,
      tone: Schema.optionalKey(Schema.Literal("brief")),
      note: Schema.optionalKey(Schema.String),
    })
    const descriptor = {
      arguments: [{ name: "topic", required: true }, { name: "tone" }, { name: "note" }],
    }
    const { client } = await serveOne(version, {
      prompts: { write: { parameters, descriptor, run: (args) => JSON.stringify(args) } },
    })
    const get = (topic) =>
      client.getPrompt({ name: "write", arguments: { topic, tone: "", note: "" } })
    expect(JSON.parse((await get("tea")).messages[0].content.text)).toEqual({
      topic: "tea",
      note: "",
    })
    await expect(get("")).rejects.toThrow("topic")
  })

  test("completions come from an enum, from a handler, or are empty", async () => {
    const { client } = await serveOne(version, {
      prompts: {
        trip: {
          descriptor: { arguments: [{ name: "mode" }, { name: "city" }, { name: "note" }] },
          completions: { mode: ["Train", "tram", "bus"] },
          run: () => "",
        },
      },
      templates: { item: { uriTemplate: "item://{id}", run: () => "" } },
      completions: {
        trip: { city: async (typed, ctx) => [`${typed} by ${ctx.arguments.mode}`] },
        item: { id: () => Array.from({ length: 150 }, (_, index) => `${index}`) },
      },
    })
    const complete = async (ref, name, value) =>
      (
        await client.complete({
          ref,
          argument: { name, value },
          context: { arguments: { mode: "bus" } },
        })
      ).completion
    const trip = { type: "ref/prompt", name: "trip" }
    expect((await complete(trip, "mode", "tr")).values).toEqual(["Train", "tram"])
    expect((await complete(trip, "city", "Os")).values).toEqual(["Os by bus"])
    expect((await complete(trip, "note", "")).values).toEqual([])
    const many = await complete({ type: "ref/resource", uri: "item://{id}" }, "id", "")
    expect([many.values.length, many.total, many.hasMore]).toEqual([100, 150, true])
  })
})
