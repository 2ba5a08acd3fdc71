/** Holds a value to the JSON Schema keywords that no combinator expresses, such as `if` or `not`. */
import * as Schema from "effect/Schema"
import type { Json } from "../json.ts"
import { allOf } from "./combinators.ts"
import { type Formats, problemsIn } from "./evaluate.ts"
import type { NormalSchema, NormalSchemas } from "./normal.ts"

export interface Options {
  /** By id: the target of each `$ref` that the keywords can reach. */
  readonly definitions?: NormalSchemas
  readonly formats?: Formats
}

/** The keywords see the value as it was sent, before any default. */
export const satisfying =
  (keywords: NormalSchema, { definitions = {}, formats }: Options = {}) =>
  <T>(schema: Schema.Codec<T, unknown>): Schema.Codec<T, unknown> => {
    const scope = { definition: (id: string) => definitions[id] ?? false, formats }
    const check = Schema.makeFilter<unknown>((value) =>
      // A generated schema is only ever given JSON.
      problemsIn(keywords, value as Json, scope).map(({ path, message }) => ({
        path,
        issue: message.replace(/^./, (letter) => letter.toUpperCase()),
      })),
    )
    return allOf(schema, Schema.Unknown.check(check))
  }
