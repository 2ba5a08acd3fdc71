/**
 * Repeats a job whenever one of its files is saved. It polls, since a path's `stat` tells the truth
 * where change events do not: after a rename, in a folder yet to be made, on a mounted volume.
 */
import { statSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"

const POLL_MS = 25

/** An editor empties or moves a file before it writes it, and an empty manifest is a valid one. */
const BLANK_FILE_MS = 400

/** How far a file's time may lag behind the clock. */
const CLOCK_TICK_MS = 10

interface Stamp {
  readonly identity: string
  readonly changedAt: number
  readonly isBlank: boolean
}

const ABSENT: Stamp = { identity: "", changedAt: 0, isBlank: true }

const stampOf = (path: string): Stamp => {
  try {
    const { ino, size, ctimeMs } = statSync(path)
    return { identity: `${ino} ${size} ${ctimeMs}`, changedAt: ctimeMs, isBlank: size === 0 }
  } catch {
    return ABSENT
  }
}

/** Gives a function that tells which files have changed since it was last called. */
const makeLook = (files: () => Iterable<string>, since: number) => {
  let known = new Map<string, Stamp>()
  return (): Array<[string, Stamp]> => {
    const before = { known, at: since - CLOCK_TICK_MS }
    since = Date.now()
    known = new Map(Array.from(files(), (path) => [path, stampOf(path)]))
    return [...known].filter(([path, { identity, changedAt }]) => {
      const earlier = before.known.get(path)
      // A file that is new to the list may have been saved just after it was read.
      return earlier ? earlier.identity !== identity : changedAt >= before.at
    })
  }
}

export interface Watch {
  /** The absolute paths that the job read or looked for; asked anew at each look. */
  readonly files: () => Iterable<string>
  /** When the job first read them. */
  readonly since: number
  readonly job: (saved: ReadonlySet<string>) => Promise<void>
  readonly signal?: AbortSignal
}

/** Runs the job once after each burst of saves, one run at a time, until the signal fires. */
export const watchFiles = async ({ files, since, job, signal }: Watch): Promise<void> => {
  const look = makeLook(files, since)
  const saved = new Map<string, Stamp>()
  for (let quietMs = 0; !signal?.aborted; await sleep(POLL_MS)) {
    const changes = look()
    for (const [path, stamp] of changes) saved.set(path, stamp)
    quietMs = changes.length > 0 ? 0 : quietMs + POLL_MS
    const hasBlank = [...saved.values()].some(({ isBlank }) => isBlank)
    if (saved.size === 0 || quietMs < (hasBlank ? BLANK_FILE_MS : POLL_MS)) continue
    await job(new Set(saved.keys()))
    saved.clear()
  }
}
