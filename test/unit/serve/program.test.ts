import { rmSync } from "node:fs"
import { join } from "node:path"
import { afterEach, expect, test } from "vitest"
import { Program } from "../../../generator/serve/program.ts"
import { makeProject } from "../../support/project.ts"

let project
afterEach(() => project.remove())

const start = (files, inMemory = {}) => {
  project = makeProject(files)
  return new Program(absolute(inMemory))
}
const at = (path) => join(project.dir, path)
const absolute = (files) => new Map(Object.entries(files).map(([path, text]) => [at(path), text]))

test("imports are found as TypeScript finds them", async () => {
  const program = start({
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@lib/*": ["./lib/*"] } } }',
    "a.ts": `
      import { basename } from "node:path"
      import { one } from "./lib/one"
      import { two } from "./lib/two.js"
      import { three, Shape } from "@lib/three.ts"
      import four from "./four.json" with { type: "json" }
      import { five } from "./five.cjs"
      import { six } from "./six.js"
      import * as Effect from "effect/Effect"
      export * from "./lib/one.ts"
      const shape: Shape = { seven: await Effect.runPromise(Effect.succeed(7)) }
      export const all = [one, two, three, four.n, five, six, shape.seven, basename(import.meta.filename)]`,
    "lib/one.ts": "export const one = 1",
    "lib/two.ts": "enum N { Two = 2 }\nexport const two = N.Two",
    "lib/three.ts": "export const three = 3\nexport interface Shape { seven: number }",
    "four.json": '\ufeff{ "n": 4 }',
    "five.cjs": "exports.five = 5",
    "six.js": "#!/usr/bin/env node\r\nexport const six = 6",
  })
  const exports = await program.import(at("a.ts"))
  expect({ ...exports }).toMatchObject({ all: [1, 2, 3, 4, 5, 6, 7, "a.ts"], one: 1 })
})

test("a file has one instance, with live bindings, also in a cycle", async () => {
  const program = start({
    "a.ts": `import { count, bump } from "./b.ts"
      export function step() { return 2 }
      bump(); (await import("./b.js")).bump()
      export const seen = count`,
    "b.ts": `import { step } from "./a.ts"
      export let count = step()
      export const bump = () => { count += step() }`,
  })
  expect((await program.import(at("a.ts"))).seen).toBe(6)
})

test("syntax that this Node lacks is lowered", async () => {
  const program = start({
    "a.ts": `export const log: string[] = []
      { using _ = { [Symbol.dispose]: () => log.push("closed") } }`,
  })
  expect((await program.import(at("a.ts"))).log).toEqual(["closed"])
})

test("a stack trace names the author's line", async () => {
  const program = start({
    "a.ts": `import "node:fs"\n\ninterface A {\n  a: 1\n}\n\nexport const fail = (): A => {\n  throw new Error("no")\n}`,
  })
  const { fail } = await program.import(at("a.ts"))
  expect(fail).toThrow(expect.objectContaining({ stack: expect.stringContaining("a.ts:8:9") }))
})

test.each([
  ["const a = {;", /a\.ts:1:12/],
  ['import { b } from "./b.ts"\nb()', /"\.\/b\.ts" has no export named "b"/],
  ['import "./absent.ts"', /cannot import "\.\/absent\.ts"/],
  ['import "absent-package"', /cannot import "absent-package"/],
])("%s fails with its cause", async (text, message) => {
  const program = start({ "a.ts": text, "b.ts": "export const c = 1" })
  await expect(program.import(at("a.ts"))).rejects.toThrow(message)
})

test("the next program runs again only what a save reaches", async () => {
  const user = (from) => `export { default as used } from "${from}"\nexport default {}`
  const first = start({
    "a.ts": user("./shared.ts"),
    "b.ts": user("./shared.ts"),
    "c.ts": user("./data.json"),
    "shared.ts": "export default {}",
    "data.json": "1",
  })
  const load = (program) => Promise.all(["a", "b", "c"].map((n) => program.import(at(`${n}.ts`))))
  const [a, b, c] = await load(first)

  project.write("a.ts", `${user("./shared.ts")}\n// saved`)
  project.write("data.json", "2")
  const [a2, b2, c2] = await load(first.next(new Map()))
  expect([a2.default === a.default, b2.default === b.default]).toEqual([false, true])
  expect(a2.used).toBe(b.used)
  expect([c.used, c2.used]).toEqual([1, 2])
})

test("a lazy import is of the version that is serving, until the next is adopted", async () => {
  const files = (n) => ({
    "a.ts": 'export const x = () => import("./x.ts"), y = () => import("./y.ts")',
    "x.ts": `export default ${n}`,
    "y.ts": `export default ${n}`,
  })
  const first = start({}, files(1))
  const { x, y } = await first.import(at("a.ts"))
  const second = first.next(absolute(files(2)))
  expect((await x()).default).toBe(1)
  second.adopt()
  expect((await y()).default).toBe(2)
  expect(second.isWhole()).toBe(false)
  const again = await second.next(absolute(files(2))).import(at("a.ts"))
  expect((await again.x()).default).toBe(2)
})

test("it lists the files that it looked for, and loads once they are there", async () => {
  const first = start({ "a.ts": 'export { default } from "./later"' })
  await expect(first.import(at("a.ts"))).rejects.toThrow("cannot import")
  expect([...first.files]).toContain(at("later.ts"))
  project.write("later.ts", "export default 1")
  const second = first.next(new Map())
  expect((await second.import(at("a.ts"))).default).toBe(1)
  rmSync(at("later.ts"))
  await expect(second.next(new Map()).import(at("a.ts"))).rejects.toThrow("cannot import")
})
