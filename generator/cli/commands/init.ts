/** `mcpgen init`. */
import { resolve } from "node:path"
import { build } from "../../build.ts"
import { writeStarter } from "../../write/starter/writeStarter.ts"
import { printDiagnostics } from "../output.ts"

export const run = async (dir: string): Promise<number> => {
  const folder = resolve(dir)
  const where = folder === process.cwd() ? "" : ` in ${dir}`
  const { kept, mcpgen } = writeStarter(folder)
  process.chdir(folder)
  const { output, diagnostics } = await build({})
  printDiagnostics(diagnostics, "text")
  if (!output) return 1

  console.log(`Created an mcpgen project${where}.`)
  if (kept.length > 0) console.log(`Kept your own ${kept.join(", ")}.`)
  if (/^(?:git\+)?file:/.test(mcpgen)) {
    console.log(`It installs mcpgen from ${mcpgen}; for CI, name a source that CI can reach.`)
  }
  console.log(`\nNext${where}:\n  npm install\n  npm test\n  npm run dev`)
  return 0
}
