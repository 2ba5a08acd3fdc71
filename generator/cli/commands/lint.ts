/** `mcpgen lint`: what clients refuse, design rules, and token cost. */
import type { Severity } from "../../diagnostics/report.ts"
import { costDiagnostics, costSummary, costTable } from "../../lint/costReport.ts"
import { lint } from "../../lint/lint.ts"
import { findManifest } from "../../load/locate.ts"
import { resolveManifest } from "../../resolve/manifest.ts"
import { counted, type Format, printDiagnostics, printSummary } from "../output.ts"

interface Options {
  readonly strict?: boolean
  readonly tokens?: boolean
  readonly format: Format
}

const DEAREST_SHOWN = 10

export const run = (manifest: string | undefined, { strict, tokens, format }: Options): number => {
  const { model, diagnostics } = resolveManifest(manifest ?? findManifest(process.cwd()))
  // The findings are this command's result, so text goes to stdout too.
  if (!model) {
    printDiagnostics(diagnostics, format, process.stdout)
    return 1
  }
  const { findings, costs } = lint(model)
  const found = [...diagnostics, ...findings]
  const listed = tokens && format === "json" ? costDiagnostics(model, costs) : []
  printDiagnostics([...found, ...listed], format, process.stdout)
  if (format !== "json" && costs.length > 0) {
    const gap = found.length > 0 ? "\n" : ""
    printSummary(`${gap}${costTable(costs, tokens ? Infinity : DEAREST_SHOWN)}\n`, format)
  }
  const count = (severity: Severity): number => found.filter((d) => d.severity === severity).length
  const counts = `${counted(count("error"), "error")}, ${counted(count("warning"), "warning")}, ${count("info")} info`
  printSummary(`${counts}; ${costSummary(model, costs)}`, format)
  return count("error") > 0 || (strict && count("warning") > 0) ? 1 : 0
}
