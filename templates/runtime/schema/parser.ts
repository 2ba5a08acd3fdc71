/** Runs a schema, or a part of one, synchronously. */
import type * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type * as SchemaAST from "effect/SchemaAST"
import type * as SchemaIssue from "effect/SchemaIssue"
import * as SchemaParser from "effect/SchemaParser"

export type Parsed = Result.Result<unknown, SchemaIssue.Issue>

type Parser = (value: unknown, options: SchemaAST.ParseOptions) => Parsed

const parsers = new WeakMap<SchemaAST.AST, Parser>()

/** Issues keep their value, so that a message can tell its type and which alternative it meant. */
export const FIRST_PROBLEM: SchemaAST.ParseOptions = { reportInput: true }

export const parse = (ast: SchemaAST.AST, value: unknown, options = FIRST_PROBLEM): Parsed => {
  let parser = parsers.get(ast)
  if (parser === undefined) {
    parser = SchemaParser.decodeUnknownResult(Schema.make<Schema.Codec<unknown>>(ast))
    parsers.set(ast, parser)
  }
  return parser(value, options)
}
