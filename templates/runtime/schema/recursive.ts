/** A reference to a schema from within itself. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as SchemaAST from "effect/SchemaAST"
import { parse, type Parsed } from "./parser.ts"

/** By schema and value. Parsing is synchronous, so it lasts for one outermost value. */
let outcomes: Map<SchemaAST.AST, Map<unknown, Parsed>> | undefined

const parseOnce = (ast: SchemaAST.AST, value: unknown, options: SchemaAST.ParseOptions): Parsed => {
  const outer = outcomes
  outcomes ??= new Map()
  const known = outcomes.get(ast) ?? new Map<unknown, Parsed>()
  outcomes.set(ast, known)
  try {
    const outcome = known.get(value) ?? parse(ast, value, options)
    known.set(value, outcome)
    return outcome
  } finally {
    outcomes = outer
  }
}

/**
 * `Schema.suspend`, but it checks each part of a value once. Otherwise every member of a union
 * could check the same subtree, and a small request would take time exponential in its depth.
 */
export const recursive = <T>(schema: () => Schema.Codec<T, unknown>): Schema.Codec<T, unknown> =>
  Schema.make(
    Schema.declareConstructor<unknown>()(
      [Schema.suspend(schema)],
      ([{ ast }]) =>
        (value, _self, options) =>
          Effect.fromResult(parseOnce(ast, value, options)),
    ).ast,
  )
