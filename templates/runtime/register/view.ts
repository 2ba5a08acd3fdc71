/** Attaches the catalog to the `McpServer` in context. A catalog can have many such views. */
import type * as McpSchema from "effect/ai/McpSchema"
import * as McpServer from "effect/ai/McpServer"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Semaphore from "effect/Semaphore"
import { entryFor } from "../calls/resource.ts"
import { Catalog } from "../catalog/catalog.ts"
import type { Change } from "../catalog/changes.ts"
import { type Entries, type Entry, KINDS } from "../catalog/entries.ts"
import type { ListKind } from "../handlers/types.ts"
import { type AccessRules, makeAccess } from "./access.ts"
import { makeRegistry, type Registry } from "./registry.ts"
import type { Attachment } from "./request.ts"

/** HTTP sessions before 2026, to which Effect can send nothing outside a request. */
export interface SessionStreams {
  /** Run in the request's fiber, once its session and its URI are accepted. */
  readonly subscribe: (uri: string) => Effect.Effect<void, McpSchema.InvalidParams>
  readonly unsubscribe: (uri: string) => Effect.Effect<void>
  readonly broadcast: (notification: {
    readonly method: string
    readonly params?: { readonly uri: string }
  }) => void
}

export interface View extends AccessRules {
  /** Signs `requestState`. Default: a random key that only this process has. */
  readonly stateKey?: string | undefined
  readonly sessions?: SessionStreams | undefined
}

export interface Target {
  readonly kind: "tool" | "prompt" | "resource"
  /** A name, a URI, or a URI template as the manifest writes it. */
  readonly key: string
}

export class ServedView extends Context.Service<
  ServedView,
  Attachment & {
    readonly sessions: SessionStreams | undefined
    readonly isRegistered: Registry["isRegistered"]
    /** None for what this server does not have. */
    readonly scopesOf: (target: Target) => Effect.Effect<ReadonlyArray<string>>
    /** Every scope that one of its entries names. */
    readonly scopes: () => ReadonlyArray<string>
  }
>()("mcpgen/ServedView") {}

const scopesIn = ({ serving, access }: Attachment) => {
  const scopesOf = (entry: Entry | undefined) => (entry && access.offers(entry) ? entry.scopes : [])
  return {
    scopesOf: ({ kind, key }: Target) => {
      const entries = serving.entries()
      if (kind !== "resource") return Effect.succeed(scopesOf(entries[kind].get(key)))
      const template = entries.resourceTemplate.get(key)
      if (template) return Effect.succeed(scopesOf(template))
      return Effect.map(entryFor(entries, key, access.serves), scopesOf)
    },
    scopes: () => {
      const entries = KINDS.flatMap((kind) => [...serving.entries()[kind].values()])
      return [...new Set(entries.filter(access.serves).flatMap((entry) => entry.scopes))]
    },
  }
}

/** Where the templates of several modules fit a URI, a module that speaks of it means its own. */
const ownerOf = Effect.fnUntraced(function* (entries: Entries, uri: string, speaker?: string) {
  const isMeant = (entry: Entry) => entry.kind === "resource" || entry.module === speaker
  return (yield* entryFor(entries, uri, isMeant)) ?? (yield* entryFor(entries, uri, () => true))
})

const makeView = Effect.fnUntraced(function* (view: View, amended: boolean) {
  const { serving } = yield* Catalog
  const server = yield* McpServer.McpServer
  const access = makeAccess(serving, view)
  const attachment = { serving, access, server, stateKey: view.stateKey, amended }
  const lock = yield* Semaphore.make(1)
  const registry = yield* makeRegistry(attachment)
  const update = lock.withPermit(registry.update)

  const listChanged = (kind: ListKind) => {
    const method = `notifications/${kind}/list_changed` as const
    view.sessions?.broadcast({ method })
    return Effect.orDie(server.notifications[method]({}))
  }
  const resourceUpdated = (uri: string) => {
    const method = "notifications/resources/updated"
    view.sessions?.broadcast({ method, params: { uri } })
    return Effect.orDie(server.notifications[method]({ uri }))
  }
  /** A server hears its own modules, and other modules only when they speak of its resources. */
  const hearsOf = (owner: Entry | undefined, speaker: string | undefined): boolean => {
    // Effect's own adapters let anyone subscribe to any URI.
    if (!amended && owner && (access.guards(owner) || !access.offers(owner))) return false
    return (speaker !== undefined && access.hasModule(speaker)) || (!!owner && access.serves(owner))
  }
  const pass = (change: Change): Effect.Effect<void> => {
    switch (change._tag) {
      case "Reloaded":
        return Effect.flatMap(update, (kinds) =>
          Effect.forEach(kinds, listChanged, { discard: true }),
        )
      case "ListChanged":
        return change.module === undefined || access.hasModule(change.module)
          ? listChanged(change.kind)
          : Effect.void
      case "ResourceUpdated":
        return Effect.flatMap(ownerOf(serving.entries(), change.uri, change.module), (owner) =>
          hearsOf(owner, change.module) ? resourceUpdated(change.uri) : Effect.void,
        )
    }
  }

  yield* serving.listen(pass)
  yield* update
  return ServedView.of({
    ...attachment,
    ...scopesIn(attachment),
    sessions: view.sessions,
    isRegistered: registry.isRegistered,
  })
})

type Needs = Catalog | McpServer.McpServer

/** The registrations that go with the adapters of `serverOptions`. */
export const layerServedView = (view: View): Layer.Layer<ServedView, never, Needs> =>
  Layer.effect(ServedView, makeView(view, true))

/** For a server of the host's own, with Effect's own adapters and perhaps other registrations. */
export const layerView = (view: Omit<View, "sessions">): Layer.Layer<never, never, Needs> =>
  Layer.effectDiscard(makeView(view, false))
