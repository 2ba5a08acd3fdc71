/** Resolves a manifest's schemas: each is checked once, however many others refer to it. */
import type { NormalSchema } from "../../../templates/runtime/schema/normal.ts"
import type { Report } from "../../diagnostics/report.ts"
import type { Site } from "../../diagnostics/site.ts"
import type { Files } from "../../load/files.ts"
import { MAX_BYTES, MAX_SIZE } from "../../load/limits.ts"
import { advertise, type Advertised, advertiseParts } from "./advertise.ts"
import { deferredFindings } from "./deferredChecks.ts"
import { advertisedObjectOf, normalObjectOf } from "./fields.ts"
import { Graph, type Node } from "./graph.ts"
import type { Definition, ResolvedSchema, SchemaResolver } from "./model.ts"
import type { Finding } from "./normalise.ts"
import { idOf, indexOutermost, nameOf, type Outermost } from "./places.ts"
import { scopeOf, type ValidationOptions } from "./validate.ts"

const definitionOf = ({ id, schema, recursive, place: { site, outermost } }: Node): Definition => ({
  id,
  name: nameOf(site),
  schema,
  shared: outermost.shared,
  recursive,
  site,
})

export const makeSchemaResolver = (
  files: Files,
  report: Report,
  options: ValidationOptions,
): SchemaResolver => {
  const outermosts = new Map<string, Outermost>()
  const definitions = new Map<string, Definition>()
  const reported = new Set<string>()
  let bytesBroughtIn = 0

  const outermostAt = (site: Site, shared: boolean): Outermost => {
    const id = idOf(site)
    if (!outermosts.has(id)) outermosts.set(id, indexOutermost(site, shared))
    return outermosts.get(id)!
  }

  // A subschema that a reference names is read twice: in its place, and as a definition.
  const reportOnce = ({ severity, site, code, message, hint }: Finding): void => {
    const key = `${idOf(site)} ${message}`
    if (!reported.has(key)) report[severity](site, code, message, hint)
    reported.add(key)
  }

  const graph = new Graph({ files, outermostAt }, reportOnce)
  const scope = scopeOf(graph.nodes, options)

  /** Makes a definition of each node that the root's references reach. */
  const defineReached = (root: Node): void => {
    const reached = [root]
    for (const { references } of reached) {
      for (const { id } of references) {
        if (definitions.has(id)) continue
        definitions.set(id, definitionOf(graph.node(id)))
        reached.push(graph.node(id))
      }
    }
  }

  /** Gives an outermost schema's node, unless something that it holds or reaches has an error. */
  const check = (site: Site, shared: boolean): Node | undefined => {
    const added = graph.add({ site, outermost: outermostAt(site, shared) })
    for (const { deferred } of added.filter(({ sound }) => sound)) {
      deferred.flatMap((each) => deferredFindings(each, scope)).forEach(reportOnce)
    }
    const root = graph.node(idOf(site))
    if (!root.sound || added.some(({ sound }) => !sound)) return undefined
    defineReached(root)
    return root
  }

  /** Each use of a shared schema is a copy, so the copies of a whole manifest have a limit. */
  const resolved = (
    root: NormalSchema,
    site: Site,
    copy: () => Advertised,
  ): ResolvedSchema | undefined => {
    if (bytesBroughtIn > MAX_BYTES) return undefined
    const { schema: advertised, bytes } = copy()
    bytesBroughtIn += bytes
    if (bytesBroughtIn <= MAX_BYTES) return { advertised, root, definitions, site }
    const message = `up to this schema, references copy more than ${MAX_SIZE} into the server's lists`
    const hint = "make the shared schemas smaller, or use them in fewer entries"
    report.error(site, "ref-expansion", message, hint)
    return undefined
  }

  return {
    resolve: (site) => {
      const node = check(site, false)
      return node && resolved(node.schema, site, () => advertise(graph, node))
    },

    resolveShared: (site) => {
      const node = check(site, true)
      if (node && !definitions.has(node.id)) definitions.set(node.id, definitionOf(node))
      return node && definitions.get(node.id)
    },

    resolveFields: (fields, site) => {
      const written = fields.flatMap(({ schema }) =>
        "site" in schema ? [check(schema.site, false)] : [],
      )
      if (!written.every((node) => node !== undefined)) return undefined
      const schemas = written.map(({ schema }) => schema)
      return resolved(normalObjectOf(fields, schemas), site, () =>
        advertiseParts(graph, written, (copies) => advertisedObjectOf(fields, copies)),
      )
    },
  }
}
