/** The check of `format`. It stands alone, so that a server that asserts none carries no grammars. */
import * as Schema from "effect/Schema"
import type * as SchemaAST from "effect/SchemaAST"
import { formats } from "./formats.ts"

export const hasFormat = (format: string): SchemaAST.Filter<string> =>
  Schema.makeFilter((text) => formats[format]?.(text), { expected: `a valid ${format}` })
