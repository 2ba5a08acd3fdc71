/** Unfolds references, `allOf` and the choices of a schema into plain lists of parts. */
import type { NormalObject, NormalSchema } from "../../../../templates/runtime/schema/normal.ts"
import { isAssertion } from "../keywords.ts"
import type { ResolvedSchema } from "../model.ts"
import type { Effort } from "./search.ts"

/** One way to satisfy a schema: by satisfying the own keywords of all these parts. */
interface Alternative {
  readonly parts: ReadonlyArray<NormalObject>
  /** How many more recursive references may be followed inside the value. */
  readonly recursions: number
}

/** Options, of which one must be taken. */
type Choice = ReadonlyArray<ReadonlyArray<NormalSchema>>

const isNull = (schema: NormalSchema): boolean =>
  typeof schema === "object" && schema.type?.join() === "null"

/** Null says least, so it comes last. */
const choiceAmong = (branches: ReadonlyArray<NormalSchema>): Choice =>
  branches.toSorted((a, b) => Number(isNull(a)) - Number(isNull(b))).map((branch) => [branch])

const choicesOf = (part: NormalObject): Array<Choice> => {
  const choices = [part.anyOf, part.oneOf].flatMap((branches) =>
    branches ? [choiceAmong(branches)] : [],
  )
  if (part.if !== undefined) {
    choices.push([
      [part.if, part.then ?? true],
      [{ not: part.if }, part.else ?? true],
    ])
  }
  for (const [name, schema] of Object.entries(part.dependentSchemas ?? {})) {
    choices.push([[{ properties: { [name]: false } }], [schema]])
  }
  return choices
}

const forbidsAll = (schema: NormalSchema): boolean =>
  typeof schema === "boolean" ? !schema : schema.not !== undefined && allowsAll(schema.not)

const allowsAll = (schema: NormalSchema): boolean =>
  typeof schema === "boolean"
    ? schema
    : !Object.keys(schema).some((name) => name === "$ref" || isAssertion(name))

export function* alternativesOf(
  schemas: ReadonlyArray<NormalSchema>,
  recursions: number,
  definitions: ResolvedSchema["definitions"],
  effort: Effort,
): Generator<Alternative> {
  const pending = [
    {
      schemas,
      parts: [] as Alternative["parts"],
      choices: [] as ReadonlyArray<Choice>,
      recursions,
    },
  ]
  for (let state = pending.pop(); state && --effort.stepsLeft >= 0; state = pending.pop()) {
    const all = new Set<NormalSchema>(state.schemas)
    let { recursions } = state
    for (const schema of all) {
      if (typeof schema === "boolean") continue
      schema.allOf?.forEach((part) => all.add(part))
      if (schema.$ref === undefined) continue
      const definition = definitions.get(schema.$ref)!
      if (definition.recursive) recursions--
      all.add(definition.schema)
    }
    effort.wasTooShallow ||= recursions < 0
    if (recursions < 0 || [...all].some(forbidsAll)) continue
    const added = [...all].filter((schema) => typeof schema === "object")
    const parts = [...state.parts, ...added]
    const [choice, ...choices] = [...state.choices, ...added.flatMap(choicesOf)]
    if (choice === undefined) yield { parts, recursions }
    else
      for (const option of choice.toReversed())
        pending.push({ schemas: option, parts, choices, recursions })
  }
}
