/** Runs a build's main.ts in this process. */
import { join } from "node:path"
import type { Placed } from "./placement.ts"
import { Program } from "./program.ts"

/** `args` is the server's command line. The server goes on after this, and ends the process. */
export const serve = async (
  { folder, files }: Placed,
  args: ReadonlyArray<string>,
): Promise<void> => {
  const main = join(folder, "main.ts")
  process.argv = [process.execPath, main, ...args]
  const program = new Program(files)
  // Before main.ts, which would leave a failure to load as a crash.
  await program.import(join(folder, "server.ts"))
  await program.import(main)
}
