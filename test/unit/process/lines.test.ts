import fc from "fast-check"
import { expect, it } from "vitest"
import { makeLineReader } from "../../../templates/runtime/stdio/lines.ts"

const limits = { requestBytes: 200, depth: 4 }

const readAll = (chunks) => {
  const refusals = []
  const reader = makeLineReader(limits, (line) => refusals.push(JSON.parse(line)))
  const lines = [...chunks.flatMap((chunk) => reader.read(chunk)), ...reader.end()]
  return { lines: lines.map(String), refusals }
}

const depthOf = (value) =>
  typeof value === "object" && value !== null
    ? 1 + Math.max(0, ...Object.values(value).map(depthOf))
    : 0

it("passes exactly the lines within the limits, wherever the chunks are cut", () => {
  const params = fc.oneof(
    fc.jsonValue({ maxDepth: 5, stringUnit: fc.constantFrom(...'[]{}"\\é😀\n') }),
    fc.array(fc.string({ minLength: 90 }), { maxLength: 3 }),
  )
  const property = fc.property(fc.array(params), fc.integer({ min: 1, max: 300 }), (all, size) => {
    const messages = all.map((value, id) => ({ method: "m", params: { value }, id }))
    const textOf = (message) => `${JSON.stringify(message)}\n`
    const fits = (message) => Buffer.byteLength(textOf(message)) <= 201 && depthOf(message) <= 4
    const bytes = Buffer.from(messages.map(textOf).join(""))
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
      bytes.subarray(index * size, (index + 1) * size),
    )
    const { lines, refusals } = readAll(chunks)
    expect(lines).toEqual(messages.filter(fits).map(textOf))
    expect(refusals.map(({ id }) => id)).toEqual(
      messages.filter((message) => !fits(message)).map(({ id }) => id),
    )
  })
  fc.assert(property, { seed: 1, numRuns: 200 })
})

it("takes a line of exactly requestBytes, and not one byte more", () => {
  const lineOf = (bytes) => Buffer.from(`{"a":"${"x".repeat(bytes - 8)}"}\n`)
  expect(readAll([lineOf(200)]).refusals).toEqual([])
  expect(readAll([lineOf(201)]).refusals).toMatchObject([{ id: null, error: { code: -32600 } }])
})

it("puts an error in the place of a client's oversized answer", () => {
  const answer = JSON.stringify({ id: 7, result: { text: "x".repeat(300) } })
  const { lines, refusals } = readAll([Buffer.from(answer)])
  expect(refusals).toMatchObject([{ id: null }])
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([{ id: 7, error: { code: -32600 } }])
})

it("drops a byte-order mark", () => {
  expect(readAll([Buffer.from('\ufeff{"id":1}\n')]).lines).toEqual(['{"id":1}\n'])
})
