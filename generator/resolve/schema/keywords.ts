/** The keywords that mcpgen knows, what each one holds, and where a schema has subschemas. */
import { isJsonObject, type Json, type JsonObject } from "../../../templates/runtime/json.ts"
import type { JsonType } from "../../../templates/runtime/schema/normal.ts"
import type { Path } from "../../diagnostics/site.ts"

export type Dialect = "2020-12" | "draft-07"

export const DIALECT_URIS: Readonly<Record<Dialect, string>> = {
  "2020-12": "https://json-schema.org/draft/2020-12/schema",
  "draft-07": "http://json-schema.org/draft-07/schema#",
}

const bare = (uri: string): string => uri.replace(/^https?:\/\/|#$/g, "")

export const dialectNamed = (uri: Json | undefined): Dialect | undefined =>
  typeof uri === "string"
    ? (["2020-12", "draft-07"] as const).find((name) => bare(DIALECT_URIS[name]) === bare(uri))
    : undefined

/** A value with no schema inside it. */
export type PlainShape =
  | "any"
  | "boolean"
  | "count"
  | "list"
  | "names"
  | "namesByName"
  | "number"
  | "pattern"
  | "positive"
  | "string"
  | "types"

export type Shape = PlainShape | "schema" | "schemaList" | "schemaMap"

export interface Keyword {
  readonly shape: Shape
  /** The one type of value that it judges. */
  readonly about?: JsonType
  /** Its subschemas judge the value itself, and not a part of it. */
  readonly inPlace?: true
  /** It only describes. */
  readonly annotation?: true
  /** Draft-07 does not have it. */
  readonly recent?: true
}

/** The keywords of the normal form, other than `$ref`. */
export const KEYWORDS: ReadonlyMap<string, Keyword> = new Map<string, Keyword>([
  ["type", { shape: "types" }],
  ["const", { shape: "any" }],
  ["enum", { shape: "list" }],
  ["minimum", { shape: "number", about: "number" }],
  ["maximum", { shape: "number", about: "number" }],
  ["exclusiveMinimum", { shape: "number", about: "number" }],
  ["exclusiveMaximum", { shape: "number", about: "number" }],
  ["multipleOf", { shape: "positive", about: "number" }],
  ["minLength", { shape: "count", about: "string" }],
  ["maxLength", { shape: "count", about: "string" }],
  ["pattern", { shape: "pattern", about: "string" }],
  ["format", { shape: "string", about: "string" }],
  ["prefixItems", { shape: "schemaList", about: "array", recent: true }],
  ["items", { shape: "schema", about: "array" }],
  ["minItems", { shape: "count", about: "array" }],
  ["maxItems", { shape: "count", about: "array" }],
  ["uniqueItems", { shape: "boolean", about: "array" }],
  ["contains", { shape: "schema", about: "array" }],
  ["minContains", { shape: "count", about: "array", recent: true }],
  ["maxContains", { shape: "count", about: "array", recent: true }],
  ["unevaluatedItems", { shape: "schema", about: "array", recent: true }],
  ["properties", { shape: "schemaMap", about: "object" }],
  ["required", { shape: "names", about: "object" }],
  ["patternProperties", { shape: "schemaMap", about: "object" }],
  ["additionalProperties", { shape: "schema", about: "object" }],
  ["propertyNames", { shape: "schema", about: "object" }],
  ["minProperties", { shape: "count", about: "object" }],
  ["maxProperties", { shape: "count", about: "object" }],
  ["dependentRequired", { shape: "namesByName", about: "object", recent: true }],
  ["dependentSchemas", { shape: "schemaMap", about: "object", inPlace: true, recent: true }],
  ["unevaluatedProperties", { shape: "schema", about: "object", recent: true }],
  ["allOf", { shape: "schemaList", inPlace: true }],
  ["anyOf", { shape: "schemaList", inPlace: true }],
  ["oneOf", { shape: "schemaList", inPlace: true }],
  ["not", { shape: "schema", inPlace: true }],
  ["if", { shape: "schema", inPlace: true }],
  ["then", { shape: "schema", inPlace: true }],
  ["else", { shape: "schema", inPlace: true }],
  ["default", { shape: "any", annotation: true }],
  ["title", { shape: "string", annotation: true }],
  ["description", { shape: "string", annotation: true }],
  ["deprecated", { shape: "boolean", annotation: true }],
  ["examples", { shape: "list", annotation: true }],
])

/** They hold schemas for references to use. Authors write either one in either dialect. */
export const DEFINITION_KEYWORDS: ReadonlyArray<string> = ["$defs", "definitions"]

export const isAssertion = (name: string): boolean => {
  const keyword = KEYWORDS.get(name)
  return keyword !== undefined && keyword.annotation !== true
}

/** Each subschema as written, in any dialect, with its path from `schema`. */
export const writtenSubschemas = (schema: JsonObject): Array<readonly [Path, Json]> =>
  Object.entries(schema).flatMap(([name, value]): Array<readonly [Path, Json]> => {
    const isMap = name === "dependencies" || DEFINITION_KEYWORDS.includes(name)
    const shape = isMap
      ? "schemaMap"
      : name === "additionalItems"
        ? "schema"
        : KEYWORDS.get(name)?.shape
    if (shape === "schemaMap") {
      return isJsonObject(value)
        ? Object.entries(value).map(([key, member]) => [[name, key], member])
        : []
    }
    if (shape !== "schema" && shape !== "schemaList") return []
    return Array.isArray(value)
      ? value.map((member, index) => [[name, index], member])
      : [[[name], value]]
  })
