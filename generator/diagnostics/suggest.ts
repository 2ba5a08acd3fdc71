/** Finds what an author probably meant by a word that is not known. */

/** Edits that turn one word into the other; swapping two neighbours counts as one. */
const editDistance = (from: string, to: string): number => {
  let beforeLast: Array<number> = []
  let last = Array.from({ length: to.length + 1 }, (_, column) => column)
  for (let row = 1; row <= from.length; row++) {
    const current = [row]
    for (let column = 1; column <= to.length; column++) {
      const swapped = from[row - 1] === to[column - 2] && from[row - 2] === to[column - 1]
      current[column] = Math.min(
        last[column]! + 1,
        current[column - 1]! + 1,
        last[column - 1]! + (from[row - 1] === to[column - 1] ? 0 : 1),
        swapped ? beforeLast[column - 2]! + 1 : Infinity,
      )
    }
    beforeLast = last
    last = current
  }
  return last[to.length]!
}

const LONGEST_WORD = 200

const folded = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, "")

/** The nearest candidate, whatever its case and separators, when one is near enough. */
export const closest = (word: string, candidates: Iterable<string>): string | undefined => {
  if (word.length > LONGEST_WORD) return undefined
  const wanted = folded(word)
  let best: string | undefined
  let allowed = Math.max(1, Math.floor(wanted.length / 3))
  for (const candidate of candidates) {
    const other = folded(candidate)
    if (Math.abs(other.length - wanted.length) > allowed) continue
    const distance = editDistance(wanted, other)
    if (distance > allowed) continue
    best = candidate
    allowed = distance - 1
  }
  return best
}

const LONGEST_QUOTE = 80

/** An author's text inside a message: on one line, and short. */
export const quoted = (text: string): string =>
  JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text)

const MOST_LISTED = 20

/** A hint for an unknown word: the nearest candidate, or else the candidates, or else `whenNone`. */
export const suggestion = (
  word: string,
  candidates: ReadonlyArray<string>,
  whenNone: string = "remove it",
): string => {
  const nearest = closest(word, candidates)
  if (nearest !== undefined) return `did you mean ${quoted(nearest)}?`
  if (candidates.length === 0) return whenNone
  const listed = candidates.slice(0, MOST_LISTED).join(", ")
  return `use one of: ${listed}${candidates.length > MOST_LISTED ? ", …" : ""}`
}
