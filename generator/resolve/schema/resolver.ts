/** Resolves a manifest's schemas: each is checked once, however many others refer to it. */
import { isJsonObject, type Json } from "../../../templates/runtime/json.ts"
import type { Scope } from "../../../templates/runtime/schema/evaluate.ts"
import { formats } from "../../../templates/runtime/schema/formats.ts"
import type { NormalSchema } from "../../../templates/runtime/schema/normal.ts"
import type { Report } from "../../diagnostics/report.ts"
import type { Site } from "../../diagnostics/site.ts"
import type { Files } from "../../load/files.ts"
import { MAX_BYTES, MAX_SIZE } from "../../load/limits.ts"
import { advertise, type Advertised, advertiseParts } from "./advertise.ts"
import { deferredFindings } from "./deferredChecks.ts"
import { Graph, type Node } from "./graph.ts"
import type { Definition, Field, ResolvedSchema, SchemaResolver } from "./model.ts"
import type { Finding } from "./normalise.ts"
import { idOf, indexOutermost, nameOf, type Outermost } from "./places.ts"
import type { ValidationOptions } from "./validate.ts"

/** The object that has these fields, given their schemas in normal form or as clients see them. */
const objectOf = <Schema>(fields: ReadonlyArray<Field>, schemas: ReadonlyArray<Schema>) => {
  const required = fields.filter((field) => field.required).map(({ name }) => name)
  const properties = fields.map(({ name, description }, index): [string, Schema] => {
    const schema = schemas[index]!
    const isDescribed = description !== undefined && isJsonObject(schema)
    return [name, isDescribed ? { ...schema, description } : schema]
  })
  return { properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) }
}

/** A normal schema is JSON, and differs from one that is written only in listing a lone type. */
const asWritten = (schema: NormalSchema): Json =>
  JSON.parse(JSON.stringify(schema), (key, value) =>
    key === "type" && Array.isArray(value) && value.length === 1 ? value[0] : value,
  )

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
  const scope: Scope = {
    definition: (id) => graph.node(id).schema,
    formats: options.formats ? formats : undefined,
  }

  const define = (node: Node): Definition => {
    const { id, schema, recursive, place } = node
    const { site, outermost } = place
    const definition = definitions.get(id) ?? {
      id,
      name: nameOf(site),
      schema,
      shared: outermost.shared,
      recursive,
      site,
    }
    definitions.set(id, definition)
    return definition
  }

  /** Checks an outermost schema, and defines what it reaches. */
  const check = (site: Site, shared: boolean): Node | undefined => {
    const added = graph.add({ site, outermost: outermostAt(site, shared) })
    for (const { deferred } of added.filter(({ sound }) => sound)) {
      deferred.flatMap((each) => deferredFindings(each, scope)).forEach(reportOnce)
    }
    const root = graph.node(idOf(site))
    if (!root.sound || added.some(({ sound }) => !sound)) return undefined
    const reached = [root]
    for (const { references } of reached) {
      for (const { id } of references) {
        if (!definitions.has(id)) reached.push(graph.node(define(graph.node(id)).id))
      }
    }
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
    report.error(
      site,
      "ref-expansion",
      message,
      "make the shared schemas smaller, or use them in fewer entries",
    )
    return undefined
  }

  return {
    resolve: (site) => {
      const node = check(site, false)
      return node && resolved(node.schema, site, () => advertise(graph, node))
    },

    resolveShared: (site) => {
      const node = check(site, true)
      return node && define(node)
    },

    resolveFields: (fields, site) => {
      const written = fields.flatMap(({ schema }) =>
        "site" in schema ? [check(schema.site, false)] : [],
      )
      if (!written.every((node) => node !== undefined)) return undefined
      /** One schema a field: the next of `ofWritten`, or else what is assumed. */
      const each = <Schema>(
        ofWritten: ReadonlyArray<Schema>,
        assume: (schema: NormalSchema) => Schema,
      ) => {
        const remaining = ofWritten.values()
        const schemas = fields.map(({ schema }) =>
          "site" in schema ? remaining.next().value! : assume(schema.assumed),
        )
        return objectOf(fields, schemas)
      }
      const root = each(
        written.map(({ schema }) => schema),
        (schema) => schema,
      )
      return resolved({ type: ["object"], ...root }, site, () =>
        advertiseParts(graph, written, (copies) => ({
          type: "object",
          ...each(copies, asWritten),
        })),
      )
    },
  }
}
