/** Finds the manifest when a command names none. */
import { resolve } from "node:path"
import type { FileReader } from "./files.ts"
import { diskReader } from "./readers.ts"

const DEFAULTS = ["manifest/mcp.yaml", "manifest/mcp.yml", "manifest/mcp.json"] as const

const exists = (path: string, reader: FileReader): boolean => {
  try {
    reader.read(path)
    return true
  } catch (error) {
    // One that cannot be read is still the manifest, and loading it will say why.
    return (error as NodeJS.ErrnoException).code !== "ENOENT"
  }
}

/** A path from `cwd`: the first default that exists, or else the first. */
export const findManifest = (cwd: string, reader: FileReader = diskReader): string =>
  DEFAULTS.find((path) => exists(resolve(cwd, path), reader)) ?? DEFAULTS[0]
