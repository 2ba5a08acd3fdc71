/** Keeps an `McpServer`, which can add entries but not remove them, in step with a catalog. */
import { isDeepStrictEqual } from "node:util"
import * as McpSchema from "effect/ai/McpSchema"
import * as McpServer from "effect/ai/McpServer"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Entry, type Kind, KINDS } from "../catalog/entries.ts"
import type { ListKind } from "../handlers/types.ts"
import { addEntry } from "./add.ts"
import { type Attachment, withRequest } from "./request.ts"

const LISTS = {
  tool: "tools",
  resource: "resources",
  resourceTemplate: "resources",
  prompt: "prompts",
} as const satisfies Record<Kind, ListKind>

/** Reads and completions are not here: their answers check for themselves. */
const GATED: Partial<Record<McpServer.MiddlewareMethod, Kind>> = {
  "tools/list": "tool",
  "tools/call": "tool",
  "resources/list": "resource",
  "resources/templates/list": "resourceTemplate",
  "prompts/list": "prompt",
  "prompts/get": "prompt",
}

const gateOf = (attachment: Attachment) =>
  McpServer.visibility(({ method, target }) =>
    withRequest(attachment, (request) => {
      const kind = GATED[method]
      const entry = kind && request.serving.entries()[kind].get(target)
      return entry ? request.allows(entry) : Effect.succeed(kind === undefined)
    }),
  )

const enabledWhen = (isEnabled: () => boolean) => Context.make(McpSchema.EnabledWhen, isEnabled)

/** Effect declares a capability only for a kind that has an entry, but a hidden one will do. */
const declareCapabilities = (server: Attachment["server"]) => {
  const hidden = { annotations: enabledWhen(() => false), completions: {} }
  const handle = () => Effect.fail(McpSchema.InternalError.notImplemented)
  return Effect.all([
    server.addTool({
      ...hidden,
      handle,
      tool: new McpSchema.Tool({ name: "", inputSchema: { type: "object" } }),
    }),
    server.addResource({
      ...hidden,
      handle: handle(),
      resource: new McpSchema.Resource({ name: "", uri: "" }),
    }),
    server.addPrompt({ ...hidden, handle, prompt: new McpSchema.Prompt({ name: "" }) }),
  ])
}

/** All that a client can tell of an entry without using it. */
interface Listed extends Pick<Entry, "descriptor" | "scopes"> {
  readonly guarded: boolean
}

/** Gives the effect that brings the server up to date, and says which lists that changed. */
export const makeRegistry = Effect.fnUntraced(function* (attachment: Attachment) {
  const { serving, access, server } = attachment
  const gate = yield* Layer.build(gateOf(attachment).layer)
  const listed: Record<Kind, Map<string, Listed>> = {
    tool: new Map(),
    resource: new Map(),
    resourceTemplate: new Map(),
    prompt: new Map(),
  }
  yield* declareCapabilities(server)

  /** Asks the catalog itself, so that an entry goes in the very step in which its module does. */
  const isEnabled = (kind: Kind, key: string) => () => {
    const entry = serving.entries()[kind].get(key)
    const known = listed[kind].get(key)
    // One that has gained scopes waits for the registration that checks them.
    return !!entry && !!known && access.offers(entry) && (known.guarded || !access.guards(entry))
  }

  const register = (entry: Entry, guarded: boolean): Effect.Effect<boolean> =>
    Effect.suspend(() =>
      addEntry(attachment, entry, {
        annotations: enabledWhen(isEnabled(entry.kind, entry.key)),
        services: guarded ? gate : undefined,
      }),
    ).pipe(
      Effect.as(true),
      Effect.catchDefect((defect) => {
        const name = JSON.stringify(entry.name)
        return Effect.as(
          Effect.logError(`The ${entry.kind} ${name} is hidden: ${String(defect)}`),
          false,
        )
      }),
    )

  const update = Effect.fnUntraced(function* (kind: Kind) {
    const known = listed[kind]
    const before = [...known.keys()]
    const after = new Map<string, Listed>()
    let changed = false
    for (const entry of serving.entries()[kind].values()) {
      if (!access.offers(entry)) continue
      const now = {
        descriptor: entry.descriptor,
        scopes: entry.scopes,
        guarded: access.guards(entry),
      }
      const isSame = known.has(entry.key) && isDeepStrictEqual(known.get(entry.key), now)
      if (!isSame && !(yield* register(entry, now.guarded))) continue
      known.set(entry.key, now)
      after.set(entry.key, now)
      changed ||= !isSame
    }
    listed[kind] = after
    return changed || !isDeepStrictEqual(before, [...after.keys()])
  })

  return Effect.map(
    Effect.filter(KINDS, update),
    (kinds) => new Set<ListKind>(kinds.map((kind) => LISTS[kind])),
  )
})
