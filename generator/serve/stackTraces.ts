/**
 * Makes stack traces name the lines that the author wrote. Node's own source maps do not reach code
 * that `vm` runs, and turning them on would read every map of `effect` at start-up.
 */
import { SourceMap, type SourceMapPayload } from "node:module"

type Place = readonly [line: number, column: number]

const originByFile = new Map<string, (place: Place) => Place>()

const originIn = (map: SourceMap, [line, column]: Place): Place => {
  const entry = map.findEntry(line - 1, column - 1)
  return "originalLine" in entry
    ? [entry.originalLine + 1, entry.originalColumn + 1]
    : [line, column]
}

const describe = (frame: NodeJS.CallSite): string => {
  const origin = originByFile.get(frame.getFileName() ?? "")
  const place: Place = [frame.getLineNumber() ?? 1, frame.getColumnNumber() ?? 1]
  const text = String(frame)
  return origin ? text.replace(`:${place.join(":")}`, `:${origin(place).join(":")}`) : text
}

const formatStack = (error: Error, frames: Array<NodeJS.CallSite>): string =>
  [Error.prototype.toString.call(error), ...frames.map(describe)].join("\n    at ")

/** `steps` are the mappings of each transform, the last one first. */
export const mapStackTraces = (path: string, steps: ReadonlyArray<string | undefined>): void => {
  Error.prepareStackTrace = formatStack
  let maps: Array<SourceMap> | undefined
  originByFile.set(path, (place) => {
    // Node reads no other field of the payload.
    maps ??= steps.map(
      (mappings = "") => new SourceMap({ mappings, sources: [path] } as SourceMapPayload),
    )
    return maps.reduce((mapped, map) => originIn(map, mapped), place)
  })
}
