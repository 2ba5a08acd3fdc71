/** Makes a draft of a file: saved results, bare or in JSON-RPC responses, or a Go manifest. */
import { isJsonObject, type Json, type JsonObject } from "../../templates/runtime/json.ts"
import type { Report } from "../diagnostics/report.ts"
import { quoted } from "../diagnostics/suggest.ts"
import { parseDocument } from "../load/document.ts"
import { type Draft, KINDS, objectOrEmpty } from "./draft.ts"
import { draftOfGoManifest, isGoManifest } from "./goManifest.ts"
import { draftOfResults, isResult } from "./results.ts"

const EVENT_FIELD = /^(?:event|id|retry)?:/

/** The keys of a result that are carried over, or that say nothing about the server. */
const EXPECTED_KEYS = [
  ...KINDS,
  ..."server schemas serverInfo instructions capabilities protocolVersion supportedVersions".split(
    " ",
  ),
  ..."nextCursor resultType ttlMs cacheScope _meta $schema".split(" "),
]

/** A transcript of stdio, or of an event stream, as one JSON list. Other text stays as it is. */
const joinMessages = (text: string): string => {
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "" && line !== "data:" && !EVENT_FIELD.test(line))
    .map((line) => line.replace(/^data: ?/, ""))
  const isTranscript = lines.every((line) => /^\{.*"jsonrpc".*\}$/s.test(line))
  return isTranscript ? `[${lines.join(",\n")}]` : text
}

/** One of a bare list of entries, as a result of its own. */
const resultOfEntry = (entry: JsonObject): JsonObject => {
  if (entry.inputSchema !== undefined) return { tools: [entry] }
  if (entry.uriTemplate !== undefined) return { resourceTemplates: [entry] }
  if (entry.uri !== undefined) return { resources: [entry] }
  return entry.arguments === undefined ? { tools: [entry] } : { prompts: [entry] }
}

const resultOf = (message: JsonObject, isInList: boolean): JsonObject => {
  if (isJsonObject(message.result)) return message.result
  const isEntry = isInList && typeof message.name === "string" && !isResult(message)
  return isEntry ? resultOfEntry(message) : message
}

const draftOfValue = (value: Json, file: string): Draft => {
  if (isJsonObject(value) && isGoManifest(value)) return draftOfGoManifest(value)
  const messages = (Array.isArray(value) ? value : [value]).filter(isJsonObject)
  const results = messages
    .map((message) => resultOf(message, Array.isArray(value)))
    .filter(isResult)
  const errors = messages
    .filter(({ error }) => isJsonObject(error))
    .map(({ error }) => `the error response ${quoted(String(objectOrEmpty(error).message))}`)
  if (results.length === 0) {
    const found = errors[0] ?? "neither an MCP server's lists nor a manifest of the Go mcpgen"
    throw new Error(`cannot import ${file}: it holds ${found}`)
  }
  const unfinished = KINDS.filter((kind) => results.findLast((result) => result[kind])?.nextCursor)
  const otherKeys = new Set(
    results.flatMap(Object.keys).filter((key) => !EXPECTED_KEYS.includes(key)),
  )
  return draftOfResults(results, [
    ...errors,
    ...unfinished.map((kind) => `the rest of the ${kind}: the last saved page has a nextCursor`),
    ...[...otherKeys].map((key) => `the key ${quoted(key)}`),
  ])
}

/** Gives nothing after it has reported bad syntax, and throws when the file is of no known kind. */
export const draftOfSaved = (file: string, text: string, report: Report): Draft | undefined => {
  const document = parseDocument(file, joinMessages(text), report)
  return document && draftOfValue(document.value, file)
}
