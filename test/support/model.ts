import { formatDiagnostics } from "../../generator/diagnostics/format.ts"
import { memoryReader } from "../../generator/load/readers.ts"
import { resolveManifest } from "../../generator/resolve/manifest.ts"

/** The model of a manifest, given as YAML text or as data. Throws its diagnostics on an error. */
export const modelOf = (manifest, files = {}) => {
  const text = typeof manifest === "string" ? manifest : JSON.stringify(manifest)
  const reader = memoryReader({ "manifest/mcp.yaml": text, ...files }, "/project")
  const { model, diagnostics } = resolveManifest("manifest/mcp.yaml", { cwd: "/project", reader })
  if (!model) throw new Error(formatDiagnostics(diagnostics, "text"))
  return model
}
