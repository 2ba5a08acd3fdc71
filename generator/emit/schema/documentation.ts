/** The doc comment of a type or a property, from its schema. */
import type { NormalObject, NormalSchema } from "../../../templates/runtime/schema/normal.ts"
import { pascalCase } from "../../resolve/identifiers.ts"
import { commentText, docComment, jsonLiteral } from "../text/literals.ts"
import { ARRAY_CHECKS, NUMBER_CHECKS, STRING_CHECKS } from "./keywords.ts"

/** What a reader cannot see in the type. */
const TAGGED = [...STRING_CHECKS, ...NUMBER_CHECKS, ...ARRAY_CHECKS, "default"] as const

/** A nullable or a list is often described on its one member that matters. */
const descriptionOf = (schema: NormalObject): string | undefined => {
  if (schema.description !== undefined) return schema.description
  const described = (schema.anyOf ?? schema.oneOf ?? schema.allOf ?? [schema.items])
    .map((member) => (typeof member === "object" ? member.description : undefined))
    .filter((description) => description !== undefined)
  return described.length === 1 ? described[0] : undefined
}

const sameWords = (a: string, b: string): boolean =>
  pascalCase(a).toLowerCase() === pascalCase(b).toLowerCase()

const tagsOf = (schema: NormalObject): Array<string> => {
  const tags = TAGGED.filter((keyword) => schema[keyword] !== undefined).map(
    (keyword) => `@${keyword} ${commentText(jsonLiteral(schema[keyword] ?? null))}`,
  )
  return schema.deprecated ? [...tags, "@deprecated"] : tags
}

/** A title that only repeats `name` is left out. `fallback` stands in for a description. */
export const documentationOf = (schema: NormalSchema, name: string, fallback?: string): string => {
  if (typeof schema === "boolean") return docComment(fallback)
  const { title } = schema
  const heading = title === undefined || sameWords(title, name) ? undefined : title
  const text = descriptionOf(schema) ?? fallback ?? heading
  return docComment(text, tagsOf(schema))
}
