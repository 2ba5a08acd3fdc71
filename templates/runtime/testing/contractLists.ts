/** Contract tests of a module as a whole: its lists, and what it does not have. */
import { describe, expect, test } from "vitest"
import { isJsonObject } from "../json.ts"
import type { ProtocolVersion } from "../settings.ts"
import type { Entry, ScriptedServer } from "./scripted.ts"
import { asSent, INVALID_PARAMS, notFoundCode } from "./wire.ts"

/** The version that brought each field which the first one lacks. */
const SINCE = new Map([
  ["title", "2025-06-18"],
  ["outputSchema", "2025-06-18"],
  ["_meta", "2025-06-18"],
  ["icons", "2025-11-25"],
])

const carries = (protocol: ProtocolVersion, field: string, value: unknown): boolean =>
  protocol >= (SINCE.get(field) ?? "") &&
  (field !== "outputSchema" ||
    protocol >= "2026-07-28" ||
    (isJsonObject(value) && value.type === "object"))

const expectList = (
  protocol: ProtocolVersion,
  listed: ReadonlyArray<object>,
  entries: ReadonlyArray<Entry>,
): void => {
  const expected = entries.map(({ descriptor }) =>
    Object.fromEntries(Object.entries(descriptor).filter((field) => carries(protocol, ...field))),
  )
  expect(asSent(listed)).toEqual(expected)
}

export const testLists = ({ protocol, definition, send }: ScriptedServer): void => {
  describe("lists, in the manifest's order and words,", () => {
    test("its tools", async () => {
      const { tools } = await send((client) => client.listTools())
      const entries = definition.tools.flatMap((group) => group.entries)
      expectList(protocol, tools, entries)
    })

    test("its resources", async () => {
      const { resources } = await send((client) => client.listResources())
      expectList(protocol, resources, definition.resources)
    })

    test("its resource templates", async () => {
      const { resourceTemplates } = await send((client) => client.listResourceTemplates())
      expectList(protocol, resourceTemplates, definition.resourceTemplates)
    })

    test("its prompts", async () => {
      const { prompts } = await send((client) => client.listPrompts())
      expectList(protocol, prompts, definition.prompts)
    })
  })
}

const UNKNOWN = "no-such-entry-5d1c"

export const testUnknownEntries = ({ protocol, send, answer }: ScriptedServer): void => {
  describe("refuses an unknown", () => {
    test("tool", async () => {
      const call = send((client) => client.callTool({ name: UNKNOWN, arguments: {} }))
      await expect(call).rejects.toMatchObject({ code: INVALID_PARAMS })
    })

    test("resource", async () => {
      // A template can be wide enough to match any URI.
      answer((ctx) => ctx.notFound())
      const read = send((client) => client.readResource({ uri: `urn:${UNKNOWN}` }))
      await expect(read).rejects.toMatchObject({ code: notFoundCode(protocol) })
    })

    test("prompt", async () => {
      const get = send((client) => client.getPrompt({ name: UNKNOWN }))
      await expect(get).rejects.toMatchObject({ code: INVALID_PARAMS })
    })
  })
}
