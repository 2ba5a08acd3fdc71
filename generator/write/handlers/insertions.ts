/**
 * Adds members to an object literal by inserting text alone. ts-morph's own `addProperty` lays the
 * neighbouring code out again.
 */
import type { ObjectLiteralExpression } from "ts-morph"

export interface Insertion {
  readonly at: number
  readonly text: string
}

const indentAt = (source: string, position: number): string =>
  /^[ \t]*/.exec(source.slice(source.lastIndexOf("\n", position) + 1))?.[0] ?? ""

/** Each of `members` is laid out from the margin, two spaces a level. */
export const insertionsInto = (
  literal: ObjectLiteralExpression,
  members: ReadonlyArray<string>,
): Array<Insertion> => {
  if (members.length === 0) return []
  const source = literal.getSourceFile().getFullText()
  const lineEnd = source.includes("\r\n") ? "\r\n" : "\n"
  const margin = indentAt(source, literal.getStart())
  const first = literal.getProperties()[0]
  const level =
    (first ? indentAt(source, first.getStart()).slice(margin.length) : "") || margin || "  "
  const lines = members
    .flatMap((member) => `${member},`.split("\n"))
    .map((line) => line.replace(/^(?: {2})*/, (spaces) => level.repeat(spaces.length / 2 + 1)))
    .map((line) => lineEnd + margin + line)

  const brace = literal.getEnd() - 1
  const at = source.slice(0, brace).trimEnd().length
  const closing = source.slice(at, brace).includes("\n") ? "" : lineEnd + margin
  const { properties } = literal.compilerNode
  const last = properties.at(-1)
  return [
    ...(last && !properties.hasTrailingComma ? [{ at: last.end, text: "," }] : []),
    { at, text: lines.join("") + closing },
  ]
}

export const applyInsertions = (source: string, insertions: ReadonlyArray<Insertion>): string =>
  insertions
    .toSorted((a, b) => a.at - b.at)
    .reduceRight((text, { at, text: added }) => text.slice(0, at) + added + text.slice(at), source)
