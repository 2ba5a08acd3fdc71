import { expect, it } from "vitest"
import { parseAddress, parseFlags } from "../../../templates/runtime/process/flags.ts"

it.each([
  ["8080", { host: "127.0.0.1", port: 8080 }],
  ["0.0.0.0:80", { host: "0.0.0.0", port: 80 }],
  ["[::1]:0", { host: "::1", port: 0 }],
])("reads the address %s", (text, address) => expect(parseAddress(text)).toEqual(address))

it.each(["", "65536", "host", "host:", "::1:80", "80x"])("refuses the address %j", (text) =>
  expect(() => parseAddress(text)).toThrow(/--http takes a port/),
)

it("joins repeated and comma-separated modules", () => {
  const { narrowing } = parseFlags(["--modules", "a, b", "--modules=c", "--read-only"])
  expect(narrowing).toEqual({ modules: ["a", "b", "c"], readOnly: true })
})
