/** Compiles the CLI and the library into dist/. */
import { readFileSync } from "node:fs"
import { defineConfig, type Plugin } from "rolldown"
import { isolatedDeclarationSync } from "rolldown/experimental"

const LIBRARY = "generator/index.ts"

const libraryTypes: Plugin = {
  name: "library-types",
  generateBundle() {
    const { code, errors } = isolatedDeclarationSync(LIBRARY, readFileSync(LIBRARY, "utf8"))
    if (errors[0]) this.error(errors[0].message)
    this.emitFile({ type: "asset", fileName: "index.d.ts", source: code })
  },
}

export default defineConfig({
  input: { cli: "generator/cli/main.ts", index: LIBRARY },
  platform: "node",
  external: [/^(?:effect|@effect\/|oxfmt|rolldown|ts-morph|gpt-tokenizer)/],
  plugins: [libraryTypes],
  output: { dir: "dist", cleanDir: true },
})
