/** Where this copy of mcpgen is, and the files that it ships. */
import { readdirSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join, relative, sep } from "node:path"

export interface PackageJson {
  readonly name?: string
  readonly version: string
  readonly type?: string
  readonly scripts?: Readonly<Record<string, string>>
  readonly dependencies?: Readonly<Record<string, string>>
  readonly devDependencies?: Readonly<Record<string, string>>
}

// A package can name itself, so this holds for the source and for any compiled folder.
export const ownPackageFile = createRequire(import.meta.url).resolve("mcpgen/package.json")

export const ownFolder = dirname(ownPackageFile)

export const ownPackage = (): PackageJson => JSON.parse(readFileSync(ownPackageFile, "utf8"))

/** A path from `folder`, with forward slashes. */
export const portablePath = (folder: string, path: string): string =>
  relative(folder, path).replaceAll(sep, "/")

/** A folder of templates by relative path, with the same line ends however git checked them out. */
export const readTemplates = (name: "runtime" | "starter" | "watch"): Map<string, string> => {
  const folder = join(ownFolder, "templates", name)
  return new Map(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .sort()
      .map((path) => [
        portablePath(folder, path),
        readFileSync(path, "utf8").replaceAll("\r\n", "\n"),
      ]),
  )
}
