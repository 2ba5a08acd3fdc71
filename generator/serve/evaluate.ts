/** Runs one file, once, with the meaning that Node gives to its imports and exports. */
import { createRequire } from "node:module"
import { dirname } from "node:path"
import { pathToFileURL } from "node:url"
import { parseSync } from "rolldown/utils"
import type { Target } from "./resolveImport.ts"
import { SourceError } from "./sourceError.ts"
import { importSyntaxHelper, isSyntaxHelper } from "./syntaxHelpers.ts"
import { type Exports, transpile } from "./transpile.ts"

export interface Linker {
  readonly inMemory: ReadonlyMap<string, string>
  readonly resolve: (specifier: string, importer: string) => Target
  readonly instanceOf: (path: string) => Instance
}

export interface Instance {
  readonly path: string
  readonly source: string
  readonly exports: Exports
  readonly imports: Set<Instance>
  /** Where its imports come from: the program that loads it, and later the one that serves. */
  owner: { linker: Linker }
  evaluation?: Promise<void>
  waitingFor?: Instance | undefined
  hasFailed?: true
}

const require = createRequire(import.meta.url)
const requiredSources = new Map<string, string>()

const isForRequire = ({ path, source }: Instance): boolean =>
  /\.(?:json|cjs|node)$/.test(path) ||
  (path.endsWith(".js") && !parseSync(path, source).module.hasModuleSyntax)

const runRequired = ({ path, source, exports }: Instance): void => {
  if ((requiredSources.get(path) ?? source) !== source) delete require.cache[path]
  requiredSources.set(path, source)
  const value: unknown = require(path)
  Object.assign(exports, value, { default: value })
}

const waitsFor = (instance: Instance | undefined, other: Instance): boolean =>
  instance !== undefined && (instance === other || waitsFor(instance.waitingFor, other))

const link = (importer: Instance, path: string): Instance => {
  const imported = importer.owner.linker.instanceOf(path)
  importer.imports.add(imported)
  return imported
}

const importDynamic = async (importer: Instance, specifier: string): Promise<Exports> => {
  const target = importer.owner.linker.resolve(specifier, importer.path)
  if ("url" in target) return import(target.url)
  const imported = link(importer, target.path)
  await evaluate(imported)
  return imported.exports
}

const importStatic = async (
  importer: Instance,
  specifier: string,
  names: ReadonlyArray<string>,
): Promise<Exports> => {
  if (isSyntaxHelper(specifier)) return importSyntaxHelper(specifier)
  const target = importer.owner.linker.resolve(specifier, importer.path)
  let exports: Exports
  if ("url" in target) exports = await import(target.url)
  else {
    const imported = link(importer, target.path)
    exports = imported.exports
    // In a cycle, the importer goes on with exports that are filled in later.
    if (waitsFor(imported, importer)) return exports
    importer.waitingFor = imported
    await evaluate(imported).finally(() => (importer.waitingFor = undefined))
  }
  const absent = names.find((name) => !(name in exports))
  if (absent === undefined) return exports
  throw new SourceError(`"${specifier}" has no export named "${absent}"`, importer.path)
}

const exportAll = ({ exports }: Instance, from: Exports): void => {
  for (const name of Object.keys(from)) {
    if (name === "default" || name in exports) continue
    Object.defineProperty(exports, name, { enumerable: true, get: () => from[name] })
  }
}

const metaOf = (instance: Instance): ImportMeta => ({
  url: pathToFileURL(instance.path).href,
  filename: instance.path,
  dirname: dirname(instance.path),
  resolve: (specifier) => {
    const target = instance.owner.linker.resolve(specifier, instance.path)
    return "url" in target ? target.url : pathToFileURL(target.path).href
  },
})

const run = async (instance: Instance): Promise<void> => {
  if (isForRequire(instance)) return runRequired(instance)
  const { path, source, exports } = instance
  const body = await transpile(path, source, {
    tsconfig: !instance.owner.linker.inMemory.has(path),
  })
  await body(
    exports,
    metaOf(instance),
    (specifier, uses) => importStatic(instance, specifier, uses?.importedNames ?? []),
    (specifier) => importDynamic(instance, String(specifier)),
    (from) => exportAll(instance, from),
  )
}

export const evaluate = (instance: Instance): Promise<void> =>
  (instance.evaluation ??= run(instance).catch((error: unknown) => {
    instance.hasFailed = true
    throw error
  }))
