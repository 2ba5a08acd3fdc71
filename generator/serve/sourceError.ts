/** Why the author's code did not load, as it is told to them. */
import { inspect, stripVTControlCharacters } from "node:util"

/** A fault in a file's text. Its message says where; its stack would only show mcpgen's insides. */
export class SourceError extends Error {}

export const describeLoadFailure = (error: unknown): string =>
  error instanceof SourceError ? stripVTControlCharacters(error.message).trimEnd() : inspect(error)
