/** Cuts stdin into lines and vets each alone, so that a bad one costs its neighbours nothing. */
import { isUtf8 } from "node:buffer"
import { MessageScanner, type RequestId } from "../process/requestLimits.ts"
import type { Limits } from "../settings.ts"

const LINE_FEED = 0x0a
const PARSE_ERROR = -32700
const INVALID_REQUEST = -32600

/** Effect's own reader takes no longer line, whatever the manifest allows. */
const MAX_LINE_BYTES = 16 * 1024 * 1024

export interface Refusal {
  readonly id: RequestId
  readonly error: { readonly code: number; readonly message: string }
}

export interface LineReader {
  /** The lines that this chunk completes and that pass, each with its line feed. */
  readonly read: (chunk: Uint8Array) => Array<Uint8Array>
  /** The last line, if the input ended without a line feed. */
  readonly end: () => Array<Uint8Array>
}

export const makeLineReader = (limits: Limits, refuse: (refusal: Refusal) => void): LineReader => {
  const maxBytes = Math.min(limits.requestBytes, MAX_LINE_BYTES)
  let pieces: Array<Uint8Array> = []
  let size = 0
  let scanner = new MessageScanner()

  const faultOf = (line: Uint8Array): Refusal["error"] | undefined => {
    if (size > maxBytes + 1) {
      return { code: INVALID_REQUEST, message: `The request is larger than ${maxBytes} bytes` }
    }
    if (scanner.deepest > limits.depth) {
      const message = `The request is nested deeper than ${limits.depth} levels`
      return { code: INVALID_REQUEST, message }
    }
    return isUtf8(line) ? undefined : { code: PARSE_ERROR, message: "The request is not UTF-8" }
  }

  const read = (chunk: Uint8Array): Array<Uint8Array> => {
    const lines: Array<Uint8Array> = []
    for (let start = 0; start < chunk.length;) {
      const lineFeed = chunk.indexOf(LINE_FEED, start)
      const piece = chunk.subarray(start, lineFeed === -1 ? chunk.length : lineFeed + 1)
      start += piece.length
      size += piece.length
      scanner.feed(piece)
      if (size <= maxBytes + 1) pieces.push(piece)
      if (lineFeed === -1) break

      const line = pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces)
      const error = faultOf(line)
      if (error === undefined) lines.push(line)
      else refuse({ id: scanner.requestId(), error })
      pieces = []
      size = 0
      scanner = new MessageScanner()
    }
    return lines
  }

  return { read, end: () => (size === 0 ? [] : read(Uint8Array.of(LINE_FEED))) }
}
