/** The one place where a manifest's text becomes Markdown. It stays text: no markup, no HTML. */

/** Line breaks, control characters, and marks that reorder what a reader sees. */
const UNSEEN = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu

/**
 * A code span of plain characters, which is kept; or a sign that could start markup. An underscore
 * inside a word starts none, nor does the `&` of a URL's query, and an escape would spoil a link.
 */
const MARKUP =
  /(?<!`)`\w[\w ./:=,-]*`(?!`)|[\\`*[\]~#$<>|]|&(?!\w+=)|_(?<![a-zA-Z\d]_)|_(?![a-zA-Z\d])/g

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
    .replace(UNSEEN, " ")
    .replace(/ {2,}/g, " ")
    .trim()
    .replace(MARKUP, (found) => (found.length > 1 ? found : (ENTITIES[found] ?? `\\${found}`)))

const fitsSpan = (text: string): boolean =>
  !/[`<]|^\s|[\s\\]$|^$|\\\|/.test(text) && text.search(UNSEEN) < 0

/** Text that a code span could not hold safely, in a table too, is shown as plain text. */
export const code = (text: string): string =>
  fitsSpan(text) && !text.includes("|") ? `\`${text}\`` : inline(text)

/** Only in a table's cell can a code span hold an escaped `|`. */
export const codeCell = (text: string): string =>
  fitsSpan(text) ? `\`${text.replaceAll("|", "\\|")}\`` : inline(text)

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
