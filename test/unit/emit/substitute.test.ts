import { expect, test } from "vitest"
import { startLiveServer } from "../../../templates/runtime/testing/liveServer.ts"
import { LIMITS, moduleOf } from "../../support/inProcess.ts"

const startWith = (substitutes) =>
  startLiveServer({
    settings: { name: "test", version: "1", protocols: ["2025-11-25"], limits: LIMITS },
    protocol: "2025-11-25",
    module: "mail",
    load: [async () => ({ module: moduleOf("mail", { tools: { send: () => "Sent." } }) })],
    substitutes: { load: async () => substitutes, modules: ["mail", "other"] },
  })

test.for([
  [
    { default: { mial: {} } },
    'the default export has the unknown key "mial". It can have: mail, other.',
  ],
  [{ default: { mail: { tool: {} } } }, 'mail has the unknown key "tool"'],
  [
    { default: { mail: { tools: { sned: () => "" } } } },
    'mail.tools has the unknown key "sned". It can have: send.',
  ],
  [{ layer: undefined }, "_testing.ts needs a default export"],
])(
  "a slip in _testing.ts stops the tests before a real handler runs: %j",
  async ([substitutes, message]) => {
    await expect(startWith(substitutes)).rejects.toThrow(message)
  },
)
