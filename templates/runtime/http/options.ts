/** What the HTTP transport is made from. */
import * as Data from "effect/Data"
import type { ServerHooks } from "../handlers/hooks.ts"
import type { HttpSettings, ServerSettings } from "../settings.ts"
import type { LoadAuthorization } from "./guard.ts"

/** Passed in by the generated server, so that one without these keys carries none of their code. */
export interface HttpFeatures {
  readonly authorization?: LoadAuthorization
}

export interface HttpOptions {
  readonly settings: ServerSettings
  readonly http: HttpSettings
  readonly hooks?: ServerHooks | undefined
  readonly features?: HttpFeatures | undefined
}

/** The transport cannot start; the message says what to change. */
export class StartError extends Data.TaggedError("StartError")<{ readonly message: string }> {}
