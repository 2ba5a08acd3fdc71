/**
 * Serves the catalog's tools as one source. `addTool` would cost time for each tool at start-up,
 * and again at every call, where Effect searches its list.
 */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Tracer from "effect/Tracer"
import { isJsonObject, type Json } from "../json.ts"
import { answerTool } from "./answers.ts"
import { type Attachment, withRequest } from "./request.ts"

/** Effect compares `x-mcp-header` arguments with their headers only for a tool from `addTool`. */
export const mirrorsHeaders = (schema: Json): boolean =>
  isJsonObject(schema) &&
  ("x-mcp-header" in schema ||
    (isJsonObject(schema.properties) && Object.values(schema.properties).some(mirrorsHeaders)))

/** As Effect does for a tool from `addTool`. A span has no method that renames it. */
const nameSpan = (context: Context.Context<never>, name: string): void => {
  const span = Context.getOrUndefined(context, Tracer.ParentSpan)
  if (span?._tag !== "Span") return
  Object.assign(span, { name: `tools/call ${name}` }).attribute("gen_ai.tool.name", name)
}

export const addToolSource = (
  attachment: Attachment,
  owns: (name: string) => boolean,
): Effect.Effect<void> =>
  attachment.server.addToolSource({
    owns,
    // `listAmendments` lists them, as they are written.
    list: Effect.succeed([]),
    call: (name, sent) =>
      withRequest(attachment, (request, context) => {
        nameSpan(context, name)
        const entry = request.serving.entries().tool.get(name)
        // The `NoSuchElementError` of a failed filter is Effect's sign for an unknown tool.
        const allowed = entry ? request.allows(entry) : Effect.succeed(false)
        return Effect.andThen(Effect.filterOrFail(allowed, Boolean), () =>
          answerTool(request, name, sent),
        )
      }),
  })
