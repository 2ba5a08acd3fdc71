/** One line on a terminal that says what a build is doing, and is gone when it ends. */
import type { OnStage } from "../compile.ts"

const CLEAR_LINE = "\r\u001b[2K"

/** Shown from the start: a stage holds the thread, so no timer could show it after a second. */
export const withProgress = async <A>(work: (onStage: OnStage) => Promise<A>): Promise<A> => {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return work(() => {})
  try {
    return await work((stage) => process.stderr.write(`${CLEAR_LINE}${stage}…`))
  } finally {
    process.stderr.write(CLEAR_LINE)
  }
}
