/** mcpgen as a library. The types stand here whole, since this file alone is the public API. */
import { posix, resolve } from "node:path"
import { compileManifest } from "./compile.ts"
import { memoryReader } from "./load/readers.ts"

export interface Diagnostic {
  readonly severity: "error" | "warning" | "info"
  /** Stable, such as `unknown-ref`. */
  readonly code: string
  readonly message: string
  /** From `cwd`, with forward slashes. */
  readonly file: string
  readonly line: number
  readonly column: number
  readonly hint: string
}

export interface CompileOptions {
  /** The project's folder. Default: the process's working directory. */
  readonly cwd?: string
  /** The manifest's files by path from `cwd`, to be read in place of the disk. */
  readonly sources?: Readonly<Record<string, string | Uint8Array>>
}

export interface CompileResult {
  /** The text of each generated file, by its path from `cwd`. Empty when there is an error. */
  readonly files: ReadonlyMap<string, string>
  readonly diagnostics: ReadonlyArray<Diagnostic>
}

/**
 * Compiles a manifest as `mcpgen build` does, and writes nothing.
 *
 * @param manifest The root file's path from `cwd`. Default: manifest/mcp.yaml, .yml or .json.
 */
export const compile = async (
  manifest?: string,
  options: CompileOptions = {},
): Promise<CompileResult> => {
  const cwd = resolve(options.cwd ?? ".")
  const reader = options.sources && memoryReader(options.sources, cwd)
  const { output, diagnostics } = await compileManifest({ manifest, cwd, reader })
  const files = new Map<string, string>()
  if (output) {
    const { generated } = output.model.paths
    for (const [path, text] of output.files) files.set(posix.join(generated, path), text)
  }
  return { files, diagnostics }
}
