import { execFileSync } from "node:child_process"
import { rmSync } from "node:fs"
import { resolve } from "node:path"

// Each run compiles into its own folder, so that runs side by side do not disturb one another.
export default function compileCli() {
  const folder = resolve(`.tmp/cli-${process.pid}`)
  execFileSync(process.execPath, ["node_modules/rolldown/bin/cli.mjs", "-c", "--dir", folder])
  process.env.MCPGEN_CLI = resolve(folder, "cli.js")
  return () => rmSync(folder, { recursive: true, force: true })
}
