/** Changes as text, as Markdown for a pull request, and as diagnostics for programs. */
import { formatDiagnostics, printable } from "../diagnostics/format.ts"
import { type Diagnostic, diagnosticAt, type Severity } from "../diagnostics/report.ts"
import { blocks, inline, table } from "../markdown.ts"
import { type Change, type Level, LEVELS } from "./change.ts"

export type ChangeFormat = "text" | "json" | "github" | "markdown"

interface Meaning {
  readonly heading: string
  readonly step: "major" | "minor" | "patch"
  readonly severity: Severity
  readonly hint: string
}

const MEANINGS: Readonly<Record<Level, Meaning>> = {
  breaking: { heading: "Breaking", step: "major", severity: "error", hint: "" },
  "possibly-breaking": {
    heading: "Possibly breaking",
    step: "major",
    severity: "error",
    hint: "not provably safe for existing clients",
  },
  additive: {
    heading: "Additive",
    step: "minor",
    severity: "info",
    hint: "compatible unless a client already sends that undeclared name",
  },
  compatible: { heading: "Compatible", step: "minor", severity: "info", hint: "" },
  wording: { heading: "Wording only", step: "patch", severity: "info", hint: "" },
}

export const isBreaking = ({ level }: Change): boolean => MEANINGS[level].step === "major"

/** `changes` has the gravest first. */
export const summaryOf = (changes: ReadonlyArray<Change>): string => {
  if (!changes[0]) return "No change for clients. Semver step: none."
  const counts = groupsOf(changes).map(
    ({ heading, group }) => `${group.length} ${heading.toLowerCase()}`,
  )
  return `${counts.join(", ")}. Semver step: ${MEANINGS[changes[0].level].step}.`
}

const groupsOf = (changes: ReadonlyArray<Change>): Array<Meaning & { group: Array<Change> }> =>
  LEVELS.map((level) => ({
    ...MEANINGS[level],
    group: changes.filter((change) => change.level === level),
  })).filter(({ group }) => group.length > 0)

const diagnosticOf = ({ level, code, subject, message, site }: Change): Diagnostic =>
  diagnosticAt(MEANINGS[level].severity, site, code, `${subject}: ${message}`, MEANINGS[level].hint)

const asText = (changes: ReadonlyArray<Change>): string =>
  blocks(
    ...groupsOf(changes).map(({ heading, hint, group }) =>
      [
        hint ? `${heading} (${hint})` : heading,
        ...group
          .map(diagnosticOf)
          .map(({ file, line, column, message }) =>
            printable(`  ${file}:${line}:${column} ${message}`),
          ),
      ].join("\n"),
    ),
    summaryOf(changes),
  )

const asMarkdown = (changes: ReadonlyArray<Change>): string =>
  blocks(
    "## Changes for MCP clients",
    summaryOf(changes),
    ...groupsOf(changes).flatMap(({ heading, hint, group }) => [
      hint ? `### ${heading} (${hint})` : `### ${heading}`,
      table(
        ["Of", "Change", "Line"],
        group.map((change) => {
          const { file, line } = diagnosticOf(change)
          return [change.subject, change.message, `${file}:${line}`].map(inline)
        }),
      ),
    ]),
  )

const asJson = (change: Change): object => {
  const { sourceLine: _, ...diagnostic } = diagnosticOf(change)
  return { level: change.level, step: MEANINGS[change.level].step, ...diagnostic }
}

export const formatChanges = (changes: ReadonlyArray<Change>, format: ChangeFormat): string => {
  if (format === "json") return JSON.stringify(changes.map(asJson), null, 2)
  if (format === "github")
    return formatDiagnostics(changes.map(diagnosticOf), format) + summaryOf(changes)
  return format === "text" ? asText(changes) : asMarkdown(changes)
}
