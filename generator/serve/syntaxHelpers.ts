/** The functions that lowered syntax calls, such as `using` on Node 20. Only the bundler has them. */
import type { Exports } from "./transpile.ts"

export const isSyntaxHelper = (specifier: string): boolean =>
  specifier.startsWith("@oxc-project/runtime/helpers/")

export const importSyntaxHelper = async (specifier: string): Promise<Exports> => {
  const { build } = await import("rolldown")
  const { output } = await build({ input: specifier, write: false })
  return import(`data:text/javascript,${encodeURIComponent(output[0].code)}`)
}
