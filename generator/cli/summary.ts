/** What a build did, in a few lines for a person. */
import type { Built } from "../build.ts"
import { counted } from "./output.ts"

export const stubLinesOf = ({ written }: Built): Array<string> =>
  Array.from(written?.stubs ?? [], ([file, count]) =>
    count === 0 ? `Created ${file}.` : `Added ${counted(count, "stub")} to ${file}.`,
  )

export const summaryOf = (built: Built): Array<string> => {
  if (!built.output || !built.written) return []
  const { changed, missing, leftover } = built.written.drift
  const written = changed.length + missing.length
  const unchanged = built.output.files.size - written
  const counts = `${counted(written, "file")} written, ${leftover.length} removed, ${unchanged} unchanged`
  return [`Built ${built.output.model.paths.generated}: ${counts}.`, ...stubLinesOf(built)]
}
