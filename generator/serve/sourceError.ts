/** Why the author's code did not load, as it is told to them. */
import { relative } from "node:path"
import { inspect, stripVTControlCharacters } from "node:util"

/** A fault in a file's text. Its message says where; its stack would only show mcpgen's insides. */
export class SourceError extends Error {
  /** `file` is absolute, and left out when the message names it already. */
  constructor(message: string, file?: string) {
    const text = stripVTControlCharacters(message).trimEnd()
    super(file === undefined ? text : `${relative(".", file)}: ${text}`)
  }
}

const LOADER = new URL(".", import.meta.url).href

export const describeLoadFailure = (error: unknown): string =>
  error instanceof SourceError
    ? error.message
    : inspect(error)
        .split("\n")
        .filter((line) => !line.includes(LOADER))
        .join("\n")
