/** Who is calling. */
import * as Context from "effect/Context"

export interface Principal {
  /** Names the user; sessions and `requestState` are bound to it. */
  readonly subject: string
  readonly scopes: ReadonlyArray<string>
  /** The application that acts for the user. */
  readonly clientId?: string | undefined
  /** When the credential ends, in milliseconds since the epoch. */
  readonly expiresAt?: number | undefined
  /** All that the token says. */
  readonly claims?: Readonly<Record<string, unknown>> | undefined
}

/** The request's own user; `undefined` on stdio, on an open endpoint and in a Toolkit. */
export const Principal = Context.Reference<Principal | undefined>("mcpgen/Principal", {
  defaultValue: () => undefined,
})

export const hasScopes = (
  principal: Principal | undefined,
  scopes: ReadonlyArray<string>,
): boolean => scopes.every((scope) => principal?.scopes.includes(scope))
