/** Joins a build, its handlers and their packages into one file. */
import { isBuiltin } from "node:module"
import { dirname, join, resolve } from "node:path"
import { build, type Plugin } from "rolldown"
import { ownPackageFile } from "../installation.ts"
import type { Placed } from "./placement.ts"
import { SUPPLIED_PACKAGES } from "./resolveImport.ts"
import { SourceError } from "./sourceError.ts"

/** How a file is known for a bundle, and so may be overwritten. */
export const BUNDLE_MARK = "// Bundled by mcpgen."

export interface Bundle {
  readonly code: string
  readonly warnings: ReadonlyArray<string>
}

const fromMemory = (files: ReadonlyMap<string, string>): Plugin => ({
  name: "mcpgen",
  async resolveId(specifier, importer) {
    const path = resolve(dirname(importer ?? "."), specifier)
    if (files.has(path)) return path
    if (!SUPPLIED_PACKAGES.test(specifier) || importer?.includes("node_modules")) return null
    return (await this.resolve(specifier, importer)) ?? this.resolve(specifier, ownPackageFile)
  },
  load: (path) => files.get(path),
})

/**
 * In one file, every `import` of Node's own modules would run at start-up, and those of HTTP take a
 * quarter of a stdio server's start on Node 24. The bundler's own prelude needs `node:module`.
 */
const lazyBuiltins: Plugin = {
  name: "lazy-builtins",
  resolveId: {
    filter: { id: /^node:(?!module$)/ },
    handler: (id) => (isBuiltin(id) ? `\0${id}.cjs` : null),
  },
  load: {
    filter: { id: /node:.*\.cjs$/ },
    handler: (id) => `module.exports = process.getBuiltinModule("${id.slice(1, -".cjs".length)}")`,
  },
}

export const bundle = async ({ folder, files }: Placed): Promise<Bundle> => {
  const warnings: Array<string> = []
  let unresolved: SourceError | undefined
  const { output } = await build({
    input: join(folder, "main.ts"),
    platform: "node",
    plugins: [fromMemory(files), lazyBuiltins],
    transform: {
      target: "node20.19",
      // What CommonJS packages take for granted.
      define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
    },
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    onLog: (level, { code, id, exporter, message }) => {
      if (level !== "warn") return
      // A package's own unresolved imports are its optional ones.
      const isOwn = !id?.includes("node_modules")
      if (code === "UNRESOLVED_IMPORT" && isOwn) {
        unresolved ??= new SourceError(`cannot import "${exporter}": it is not installed`, id)
      } else if (code === "UNRESOLVED_IMPORT" || isOwn) warnings.push(message)
    },
    write: false,
    output: {
      format: "esm",
      codeSplitting: false,
      // So that nothing of a handler runs before stdout is guarded.
      strictExecutionOrder: true,
      comments: { legal: true, annotation: false, jsdoc: false },
      postBanner: `#!/usr/bin/env node\n${BUNDLE_MARK}`,
    },
  }).catch((error: Error) => {
    throw new SourceError(error.message)
  })
  if (unresolved) throw unresolved
  return { code: output[0].code, warnings }
}
