import { renameSync, rmSync } from "node:fs"
import { basename, join } from "node:path"
import { afterEach, beforeEach, expect, test, vi } from "vitest"
import { watchFiles } from "../../../generator/watch/watchFiles.ts"
import { makeProject } from "../../support/project.ts"

let project, stop, runs, names
beforeEach(() => {
  project = makeProject({ a: "0", b: "0" })
  runs = []
  names = ["a", "b"]
})
afterEach(async () => {
  await stop()
  project.remove()
})

const at = (name) => join(project.dir, name)

/** Resolves after the first look. `since` lies ahead, so that the set-up counts as no save. */
const watch = (during = () => {}) => {
  const controller = new AbortController()
  const ended = watchFiles({
    files: () => names.map(at),
    since: Date.now() + 1000,
    signal: controller.signal,
    job: async (saved) => {
      runs.push([...saved].map((path) => basename(path)).sort())
      during()
    },
  })
  stop = () => (controller.abort(), ended)
}
const ran = (...expected) => vi.waitFor(() => expect(runs).toEqual(expected), { timeout: 60_000 })

test("a burst of saves is one run", async () => {
  watch()
  for (let n = 10; n < 30; n++) project.write(n % 2 ? "a" : "b", String(n))
  await ran(["a", "b"])
})

test("a save by renaming is seen, each time", async () => {
  watch()
  const expected = []
  for (const text of ["1", "2"]) {
    project.write("a.tmp", text)
    renameSync(at("a.tmp"), at("a"))
    expected.push(["a"])
    await ran(...expected)
  }
})

test("a file is seen to appear in a new folder, and to go", async () => {
  names.push("new/folder/c")
  watch()
  project.write("new/folder/c", "1")
  await ran(["c"])
  rmSync(at("new"), { recursive: true })
  await ran(["c"], ["c"])
})

test("a save during a run is not lost, even of a file that the run first read", async () => {
  watch(() => {
    if (runs.length > 1) return
    names.push("included")
    project.write("included", "1")
    project.write("a", "22")
  })
  project.write("b", "11")
  await ran(["b"], ["a", "included"])
})
