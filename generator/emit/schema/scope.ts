/** What the compiler knows besides the schema in hand: the definitions, and facts found so far. */
import type { Json } from "../../../templates/runtime/json.ts"
import { accepts } from "../../../templates/runtime/schema/evaluate.ts"
import type { NormalSchema } from "../../../templates/runtime/schema/normal.ts"
import type { Definition } from "../../resolve/schema/model.ts"
import { scopeOf } from "../../resolve/schema/validate.ts"

export interface Scope {
  readonly definition: (id: string) => Definition
  /** Whether any `format` is asserted. */
  readonly formats: boolean
  /** Whether values are held to this `format`. */
  readonly asserts: (format: string) => boolean
  readonly accepts: (schema: NormalSchema, value: Json) => boolean
  /** By definition. Without these, shared references would be walked once for each path. */
  readonly knownTypes: Map<string, number>
  readonly knownDefaults: Map<NormalSchema, boolean>
}

export const makeScope = (
  definitions: ReadonlyMap<string, Definition>,
  formats: boolean,
): Scope => {
  const evaluation = scopeOf(definitions, { formats })
  return {
    definition: (id) => definitions.get(id)!,
    formats,
    asserts: (format) => Object.hasOwn(evaluation.formats ?? {}, format),
    accepts: (schema, value) => accepts(schema, value, evaluation),
    knownTypes: new Map(),
    knownDefaults: new Map(),
  }
}
