/**
 * Runs a build's generated code and the project's files in this process, one instance a file.
 * Node's own loader could neither run TypeScript on Node 20, nor ever let go of a replaced file.
 */
import { readFileSync } from "node:fs"
import { evaluate, type Instance, type Linker } from "./evaluate.ts"
import { makeImportResolver, type Target, UnresolvedImport } from "./resolveImport.ts"
import type { Exports } from "./transpile.ts"

export class Program implements Linker {
  /** The files on disk that it read or looked for. */
  readonly files = new Set<string>()
  readonly inMemory: ReadonlyMap<string, string>
  private readonly instances = new Map<string, Instance>()
  private readonly resolveImport: (specifier: string, importer: string) => Target
  /** One for a program and all its successors, so that a replaced file keeps none of them alive. */
  private readonly adopted: Instance["owner"]

  /** `inMemory` is by absolute path, and is read in place of the disk. */
  constructor(inMemory: ReadonlyMap<string, string>, adopted?: Instance["owner"]) {
    this.inMemory = inMemory
    this.resolveImport = makeImportResolver(inMemory)
    this.adopted = adopted ?? { linker: this }
  }

  async import(path: string): Promise<Exports> {
    const instance = this.instanceOf(path)
    await evaluate(instance)
    return instance.exports
  }

  /** A program that shares each instance whose file, and all that it imports, is unchanged. */
  next(inMemory: ReadonlyMap<string, string>): Program {
    const next = new Program(inMemory, this.adopted)
    const all = this.reachable()
    const stale = new Set(all.filter((each) => each.hasFailed || !next.hasSourceOf(each)))
    for (const outdated of stale) {
      for (const each of all) if (each.imports.has(outdated)) stale.add(each)
    }
    for (const each of all) if (!stale.has(each)) next.instances.set(each.path, each)
    return next
  }

  /** Once it is known to work: from now on, lazy imports are of this version. */
  adopt(): void {
    this.adopted.linker = this
    for (const instance of this.instances.values()) instance.owner = this.adopted
  }

  /** False when a shared file lazily imported the previous version while this one was loading. */
  isWhole(): boolean {
    return this.reachable().every(
      ({ path, source }) => (this.inMemory.get(path) ?? source) === source,
    )
  }

  resolve(specifier: string, importer: string): Target {
    try {
      return this.resolveImport(specifier, importer)
    } catch (error) {
      const candidates = error instanceof UnresolvedImport ? error.candidates : []
      for (const path of candidates) this.files.add(path)
      throw error
    }
  }

  instanceOf(path: string): Instance {
    const instance = this.instances.get(path) ?? {
      path,
      source: this.read(path),
      exports: Object.create(null, { [Symbol.toStringTag]: { value: "Module" } }),
      imports: new Set(),
      owner: this.adopted.linker === this ? this.adopted : { linker: this },
    }
    this.instances.set(path, instance)
    return instance
  }

  private reachable(): Array<Instance> {
    const all = new Set(this.instances.values())
    for (const { imports } of all) for (const imported of imports) all.add(imported)
    return [...all]
  }

  private read(path: string): string {
    if (!this.inMemory.has(path)) this.files.add(path)
    return this.inMemory.get(path) ?? new TextDecoder().decode(readFileSync(path))
  }

  private hasSourceOf({ path, source }: Instance): boolean {
    try {
      return this.read(path) === source
    } catch {
      return false
    }
  }
}
