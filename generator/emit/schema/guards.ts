/** Prints the keywords that no combinator expresses, as data for the runtime's evaluator. */
import type { NormalObject, NormalSchema } from "../../../templates/runtime/schema/normal.ts"
import { jsonLiteral, objectKey } from "../text/literals.ts"
import type { Imports } from "../text/sourceFile.ts"
import { runtimeFile } from "./codecs.ts"
import { ANNOTATIONS, mapSubschemas, omit } from "./keywords.ts"
import type { Scope } from "./scope.ts"

export interface Guards {
  /** The arguments of `satisfying`. */
  readonly print: (keywords: NormalObject) => string
  /** What those printed so far refer to. It must stand before them. */
  readonly preamble: () => Array<string>
}

/** The guards of one file, which share a table of definitions. */
export const makeGuards = (scope: Scope, use: Imports): Guards => {
  const reached = new Set<string>()
  let uses = { references: false, formats: false }

  const assertionsOf = (schema: NormalSchema): NormalSchema => {
    if (typeof schema === "boolean") return schema
    const isAsserted = schema.format !== undefined && scope.asserts(schema.format)
    if (isAsserted) uses.formats = true
    if (schema.$ref !== undefined) {
      reached.add(schema.$ref)
      uses.references = true
    }
    const kept = omit(schema, isAsserted ? ANNOTATIONS : [...ANNOTATIONS, "format"])
    return mapSubschemas(kept, assertionsOf)
  }

  const print = (keywords: NormalObject): string => {
    uses = { references: false, formats: false }
    const literal = jsonLiteral(assertionsOf(keywords))
    // A definition may hold a format too.
    const hasFormats = uses.formats || (uses.references && scope.formats)
    const options = [
      ...(uses.references ? ["definitions"] : []),
      ...(hasFormats ? [use.value("formats", runtimeFile("formats"))] : []),
    ]
    return options.length === 0 ? literal : `${literal}, { ${options.join(", ")} }`
  }

  const preamble = (): Array<string> => {
    if (reached.size === 0) return []
    const lines = []
    for (const id of reached) {
      lines.push(`${objectKey(id)}: ${jsonLiteral(assertionsOf(scope.definition(id).schema))},`)
    }
    const type = use.type("NormalSchemas", runtimeFile("normal"))
    const comment = "/** The targets of `$ref` under `satisfying`. */"
    return [`${comment}\nconst definitions: ${type} = {\n${lines.join("\n")}\n}`]
  }

  return { print, preamble }
}
