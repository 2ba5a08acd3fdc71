/** Refuses a URI template that breaks RFC 6570, or whose values cannot be read back from a URI. */
import {
  type Expression,
  isQuery,
  type Part,
  partsOf,
} from "../../../templates/runtime/uriTemplate/parts.ts"
import { PUNCTUATION } from "../../../templates/runtime/uriTemplate/parts.ts"
import { quoted } from "../../diagnostics/suggest.ts"

export interface TemplateMistake {
  readonly code: string
  readonly message: string
  readonly hint: string
}

const invalid = (message: string, hint: string): TemplateMistake => ({
  code: "invalid-template",
  message,
  hint,
})

const unmatchable = (message: string, hint: string): TemplateMistake => ({
  code: "unmatchable-template",
  message,
  hint,
})

const NOT_LITERAL = /[\p{Cc}\p{Cs} "<>\\^`|]|%(?![\da-f]{2})/iu

const NAME = /^(?:\w|%[\da-f]{2})(?:\.?(?:\w|%[\da-f]{2}))*$/i

const literalMistake = (literal: string): TemplateMistake | undefined => {
  if (/[{}]/.test(literal))
    return invalid("the template's braces do not pair up", "write a variable as {name}")
  const found = NOT_LITERAL.exec(literal)?.[0]
  if (found === undefined) return undefined
  return invalid(
    `a template cannot hold ${quoted(found)}`,
    "percent-encode it: a space is %20, and % is %25",
  )
}

const nameMistake = ({
  name,
  exploded,
}: Expression["variables"][number]): TemplateMistake | undefined => {
  if (NAME.test(name)) return undefined
  const whole = name.replace(/:[1-9]\d{0,3}$/, "")
  if (NAME.test(whole) && !exploded) {
    return unmatchable(
      `${quoted(name)} keeps only the start of its value`,
      `write ${whole}, with maxLength in its schema`,
    )
  }
  return invalid(
    `${quoted(name)} is not a variable's name`,
    'use letters, digits and "_", with no spaces or "-"',
  )
}

/** With nothing between two values, no URI says where the first one ends. */
const neighbourMistake = (before: Part | undefined, part: Part): TemplateMistake | undefined => {
  if (
    typeof before !== "object" ||
    typeof part === "string" ||
    PUNCTUATION[part.operator].first !== ""
  )
    return undefined
  const message = `nothing parts ${quoted(before.variables.at(-1)!.name)} from ${quoted(part.variables[0]!.name)}`
  return unmatchable(message, 'put a separator such as "/" between them')
}

/** A list takes every item that it can, so no value with the same separator may follow it. */
const listMistake = (
  { operator, variables }: Expression,
  next: Part | undefined,
  lists: ReadonlyArray<string>,
): TemplateMistake | undefined => {
  if (operator === ";" || operator === "?" || operator === "&") return undefined
  const { between } = PUNCTUATION[operator]
  const goesOn = typeof next === "object" && PUNCTUATION[next.operator].first === between
  const list = (goesOn ? variables : variables.slice(0, -1)).find(
    ({ name, exploded }) => exploded || (between === "," && lists.includes(name)),
  )
  if (!list) return undefined
  return unmatchable(
    `no URI says where the list ${quoted(list.name)} ends`,
    "put it last, or fixed text after it",
  )
}

/** The query's variables are found by name, so only more pairs or a fragment may follow them. */
const queryMistake = (parts: ReadonlyArray<Part>, index: number): TemplateMistake | undefined => {
  const [part, next] = [parts[index], parts[index + 1]]
  if (typeof part !== "object" || !isQuery(part)) return undefined
  const holds = (sign: string): boolean =>
    parts
      .slice(0, index)
      .some((each) => (typeof each === "string" ? each.includes(sign) : each.operator === sign))
  if (holds("#")) return unmatchable("the query comes after the fragment", 'move it before the "#"')
  if (part.operator === "?" && holds("?")) {
    return unmatchable('the query is opened twice with "?"', "continue it with {&name}")
  }
  const opener = typeof next === "object" ? next.operator : next?.charAt(0)
  if (opener === undefined || opener === "&" || opener === "#" || opener === "?") return undefined
  return unmatchable(
    "only more of the query, or a fragment, may follow {?…} and {&…}",
    "move the query to the end",
  )
}

const repeatMistake = (variables: Expression["variables"]): TemplateMistake | undefined => {
  const seen = new Set<string>()
  const repeated = variables.find(({ name }) => seen.has(name) || !seen.add(name))
  return (
    repeated &&
    unmatchable(`the variable ${quoted(repeated.name)} is used twice`, "rename one of them")
  )
}

/** `lists` names the variables that hold an array though they have no `*`. */
export const templateMistake = (
  template: string,
  lists: ReadonlyArray<string> = [],
): TemplateMistake | undefined => {
  const parts = partsOf(template)
  const variables = parts.flatMap((part) => (typeof part === "string" ? [] : part.variables))
  const syntax = [
    ...parts.filter((part) => typeof part === "string").map(literalMistake),
    ...variables.map(nameMistake),
  ]
  const form = parts.flatMap((part, index) =>
    typeof part === "string"
      ? []
      : [
          neighbourMistake(parts[index - 1], part),
          listMistake(part, parts[index + 1], lists),
          queryMistake(parts, index),
        ],
  )
  return [...syntax, repeatMistake(variables), ...form].find((mistake) => mistake !== undefined)
}
