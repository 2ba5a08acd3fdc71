/** What commands print: diagnostics by `--format`, and lines for a person. */
import { formatDiagnostics } from "../diagnostics/format.ts"
import type { Diagnostic } from "../diagnostics/report.ts"

export type Format = "text" | "json" | "github"

/** Text goes to stderr, and what programs read to stdout. JSON is an array even when empty. */
export const printDiagnostics = (
  diagnostics: ReadonlyArray<Diagnostic>,
  format: Format,
  stream: NodeJS.WriteStream = format === "text" ? process.stderr : process.stdout,
): void => {
  if (diagnostics.length === 0 && format !== "json") return
  stream.write(`${formatDiagnostics(diagnostics, format).trimEnd()}\n`)
}

/** A line about the outcome, which must not spoil the JSON on stdout. */
export const printSummary = (line: string, format: Format): void => {
  const stream = format === "json" ? process.stderr : process.stdout
  stream.write(`${line}\n`)
}

export const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? "" : "s"}`

/** An error's message; its stack too under MCPGEN_DEBUG. */
export const printFailure = (error: unknown): void => {
  const isTraced = process.env.MCPGEN_DEBUG !== undefined || !(error instanceof Error)
  console.error("mcpgen:", isTraced ? error : error.message)
}
