import { memoryReader } from "../../../generator/load/readers.ts"
import { resolveManifest } from "../../../generator/resolve/manifest.ts"

/** Resolves a manifest in memory: text or bytes as manifest/mcp.yaml, data as manifest/mcp.json. */
export const resolved = (manifest, files = {}, options = {}) => {
  const isFile = typeof manifest === "string" || manifest instanceof Uint8Array
  const path = isFile ? "manifest/mcp.yaml" : "manifest/mcp.json"
  const all = { [path]: isFile ? manifest : JSON.stringify(manifest), ...files }
  return resolveManifest(path, {
    cwd: "/project",
    reader: memoryReader(all, "/project"),
    ...options,
  })
}

export const codesOf = (...args) => resolved(...args).diagnostics.map(({ code }) => code)

/** A model as plain data, without the places that it was read from. */
export const plain = (value) =>
  JSON.parse(JSON.stringify(value, (key, each) => (key === "site" ? undefined : each)))
