/** `mcpgen import`: prints or writes a manifest made from a server, a saved list or a Go manifest. */
import { lstatSync } from "node:fs"
import { resolve } from "node:path"
import type { Command } from "commander"
import { hasErrors, Report } from "../../diagnostics/report.ts"
import { manifestOf } from "../../import/manifest.ts"
import { parseSource, readSource } from "../../import/source.ts"
import { replaceFiles } from "../../write/replaceFiles.ts"
import { counted, printDiagnostics } from "../output.ts"

interface Options {
  readonly to?: string
  readonly force?: boolean
  readonly header?: ReadonlyArray<string>
  readonly timeout: string
}

const refuseToReplace = ({ to, force }: Options): void => {
  if (to === undefined || force || !lstatSync(to, { throwIfNoEntry: false })) return
  throw new Error(`${to} exists; add --force to replace it`)
}

export const run = async (
  words: Array<string>,
  options: Options,
  command: Command,
): Promise<number> => {
  // Commander drops the `--` that tells a command from a file.
  const source = parseSource(
    words,
    process.argv.at(-words.length - 1) === "--",
    options.header ?? [],
  )
  if ("misuse" in source) command.error(`error: ${source.misuse}`)
  const timeoutMs = Number(options.timeout) * 1000
  if (!(timeoutMs > 0)) command.error("error: --timeout must be a number of seconds above 0")
  refuseToReplace(options)

  const report = new Report()
  const draft = await readSource(source, timeoutMs, report)
  printDiagnostics(report.diagnostics, "text")
  if (draft === undefined || hasErrors(report.diagnostics)) return 1

  const { text, counts, omissions, diagnostics } = manifestOf(draft, options.to ?? "stdout")
  // Again, since reading a server takes a while.
  refuseToReplace(options)
  if (options.to === undefined) process.stdout.write(text)
  else replaceFiles(new Map([[resolve(options.to), text]]))

  for (const omission of omissions) console.error(`not carried over: ${omission}`)
  printDiagnostics(diagnostics, "text")
  const entries = [
    counted(counts.tools, "tool"),
    counted(counts.resources, "resource"),
    counted(counts.resourceTemplates, "resource template"),
    counted(counts.prompts, "prompt"),
  ]
  console.error(`Imported ${entries.join(", ")}${options.to ? ` into ${options.to}` : ""}.`)
  if (!hasErrors(diagnostics)) return 0
  console.error("The manifest does not build until its errors are mended.")
  return 1
}
