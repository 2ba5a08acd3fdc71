/** Writes files so that none is ever seen half written, and a full disk changes none of them. */
import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"

const draftOf = (path: string): string => `${path}.${process.pid}.mcpgen-draft`

const isRunning = (pid: number): boolean => {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

/** A draft of an interrupted build. Those of a build that runs beside this one are still in use. */
export const isAbandoned = (path: string): boolean => {
  const [, pid] = /\.(\d+)\.mcpgen-draft$/.exec(path) ?? []
  return pid !== undefined && !isRunning(Number(pid))
}

/** `files` is by absolute path. A file that exists keeps its permissions. */
export const replaceFiles = (files: ReadonlyMap<string, string>): void => {
  const drafts: Array<string> = []
  try {
    for (const [path, text] of files) {
      mkdirSync(dirname(path), { recursive: true })
      drafts.push(draftOf(path))
      const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0o666
      writeFileSync(draftOf(path), text, { mode })
    }
    for (const path of files.keys()) renameSync(draftOf(path), path)
  } catch (error) {
    for (const draft of drafts) rmSync(draft, { force: true })
    throw error
  }
}
