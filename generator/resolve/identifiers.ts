/** The one place where a manifest's names become identifiers and file names. */

const wordsOf = (name: string): Array<string> =>
  name.normalize("NFC").match(/(?:(?![_·])\p{ID_Continue})+/gu) ?? []

/** PascalCase, so never a reserved word. Different names can give the same result. */
export const pascalCase = (name: string): string => {
  const joined = wordsOf(name)
    .map((word) => word.replace(/^[a-z]/, (letter) => letter.toUpperCase()))
    .join("")
  return /^\p{ID_Start}/u.test(joined) ? joined : `_${joined}`
}

/** FNV-1a: a short mark that depends on the name alone. */
export const fingerprint = (name: string): string => {
  let hash = 0x811c9dc5
  for (let index = 0; index < name.length; index++) {
    hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193)
  }
  return (hash >>> 0).toString(36)
}

const tally = (words: Iterable<string>): Map<string, number> => {
  const uses = new Map<string, number>()
  for (const word of words) uses.set(word, (uses.get(word) ?? 0) + 1)
  return uses
}

const SNAKE_CASE = /^[a-z][a-z0-9]*(?:_[a-z][a-z0-9]*)*$/

/**
 * An identifier for each name. Where names collide, the one in snake_case keeps the plain form and
 * the others get their fingerprint, so that no identifier depends on the manifest's order.
 */
export const identifiersOf = (names: Iterable<string>): Map<string, string> => {
  const plain = new Map([...names].map((name) => [name, pascalCase(name)]))
  const uses = tally(plain.values())
  return new Map(
    [...plain].map(([name, identifier]) => [
      name,
      (uses.get(identifier) === 1 && identifier !== "_") || SNAKE_CASE.test(name)
        ? identifier
        : `${identifier}_${fingerprint(name)}`,
    ]),
  )
}

const UNSAFE_IN_FILE_NAME = /[^\p{L}\p{M}\p{N}_. -]|^[. ]|[. ]$/gu

/** Taken by Windows, by the hooks' files, or by what tools make of `x.d.ts` and `x.test.ts`. */
const RESERVED_FILE_NAME =
  /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|^(?:_server|_testing|node_modules)$|\.(?:d|test|spec)$/i

/** Through upper case, which also joins ß with ss. */
const caseless = (name: string): string => name.toUpperCase().toLowerCase()

/** A file name for each module: its own where that is safe, and distinct whatever the case. */
export const fileNamesOf = (names: ReadonlyArray<string>): Map<string, string> => {
  const uses = tally(names.map(caseless))
  return new Map(
    names.map((name) => {
      const safe = name.replace(UNSAFE_IN_FILE_NAME, "-")
      const isDistinct = uses.get(caseless(name)) === 1 || name === caseless(name)
      const keeps = safe === name && isDistinct && !RESERVED_FILE_NAME.test(name)
      return [name, keeps ? name : `${safe.replaceAll(".", "-")}-${fingerprint(name)}`]
    }),
  )
}
