/** Writes a manifest as a person would: short collections on one line, and space between entries. */
import { COLLECTION_STYLE_FLOW, type Document, dump, type Node, visit } from "js-yaml"
import type { JsonObject } from "../../templates/runtime/json.ts"

const LINE_WIDTH = 100
const WIDEST_INLINE = 56

/** Roughly, on one line. A mapping inside another collection, or a long text, never fits. */
const inlineWidth = (node: Node, isInner: boolean): number => {
  if (node.kind === "scalar") return node.value.includes("\n") ? Infinity : node.value.length
  if (node.kind === "alias" || (isInner && node.kind === "mapping")) return Infinity
  const parts =
    node.kind === "sequence" ? node.items : node.items.flatMap(({ key, value }) => [key, value])
  return parts.reduce((width, part) => width + inlineWidth(part, true) + 2, 2)
}

/** The node that a line starts with, which carries the blank line before it. */
const lineStarts = (node: Node): Array<Node> => {
  if (node.kind === "sequence") return node.items
  return node.kind === "mapping" ? node.items.map(({ key }) => key) : []
}

const layOut = (documents: Array<Document>): void => {
  const top = documents[0]?.contents
  if (top?.kind !== "mapping") return
  const spaced = top.items.filter(({ key }) => key.kind === "scalar" && key.value !== "server")
  for (const section of [top, ...spaced.map(({ value }) => value)]) {
    for (const start of lineStarts(section).slice(1)) {
      if (start.kind !== "alias") start.blankBefore = 1
    }
  }
  const entries = new Set(top.items.flatMap(({ value }) => [value, ...lineStarts(value)]))
  visit(documents, (node) => {
    if (node.kind !== "mapping" && node.kind !== "sequence") return
    if (!entries.has(node) && inlineWidth(node, false) <= WIDEST_INLINE)
      node.style = COLLECTION_STYLE_FLOW
  })
}

export const manifestYaml = (manifest: JsonObject): string =>
  dump(manifest, {
    noRefs: true,
    lineWidth: LINE_WIDTH,
    quoteStyle: "double",
    flowBracketPadding: true,
    transform: layOut,
  })
