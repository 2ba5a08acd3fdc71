/** The one place where a manifest's text becomes Markdown. It stays text: no markup, no HTML. */

/** Line breaks, control characters, and marks that reorder what a reader sees. */
const BLANKS = /[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu

/** An underscore inside a word starts no emphasis, and names are full of them. */
const MARKUP = /[\\`*[\]~#$]|(?<![a-z\d])_|_(?![a-z\d])/gi

// Entities, since renderers disagree on a backslash before `|` and `<`.
const ENTITIES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  "|": "&#124;",
}

/** On one line, so that it fits a heading or a table's cell. */
export const inline = (text: string): string =>
  text
    .replace(BLANKS, " ")
    .trim()
    .replace(MARKUP, "\\$&")
    .replace(/[&<>|]/g, (character) => ENTITIES[character]!)

/** Text that a code span could not hold safely in a table is shown as plain text. */
export const code = (text: string): string =>
  /^[^`|<\s\p{C}](?:[^`|<\p{C}\u2028\u2029]*[^`|<\s\p{C}\\])?$/u.test(text) && text !== "\\"
    ? `\`${text}\``
    : inline(text)

/** Keeps paragraphs and lists. A line of dashes or equal signs would make a heading. */
export const paragraphs = (text: string): string =>
  text
    .split(/\r\n?|\n/)
    .map((line) => inline(line).replace(/^(?=[-=: ]+$)/, "\\"))
    .join("\n")
    .trim()

/** No line of JSON starts with a backtick, so none can close the fence. */
export const jsonBlock = (value: unknown): string =>
  `\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``

export type Row = ReadonlyArray<string>

/** The cells are Markdown already. A column that is empty in every row is left out. */
export const table = (headings: Row, rows: ReadonlyArray<Row>): string => {
  if (rows.length === 0) return ""
  const isUsed = headings.map((_, column) => rows.some((row) => row[column]))
  return [headings, headings.map(() => "---"), ...rows]
    .map((row) => `| ${row.filter((_, column) => isUsed[column]).join(" | ")} |`)
    .join("\n")
}

/** Blocks that are absent or empty are left out. */
export const blocks = (...parts: ReadonlyArray<string | false | undefined>): string =>
  parts.filter(Boolean).join("\n\n")
