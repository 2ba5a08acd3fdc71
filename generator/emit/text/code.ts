/** Small pieces of syntax that several emitters write. Their arguments are code, not text. */

/** An object literal, a property a line. Those that are `undefined` are left out. */
export const objectOf = (properties: Readonly<Record<string, string | undefined>>): string =>
  block(
    Object.entries(properties).flatMap(([key, code]) =>
      code === undefined ? [] : [key === code ? key : `${key}: ${code}`],
    ),
  )

/** The members of an object or of its type, each on a line. */
export const block = (members: ReadonlyArray<string>): string =>
  members.length === 0 ? "{}" : `{\n${members.join(",\n")}\n}`

export const arrayOf = (items: ReadonlyArray<string>): string => `[${items.join(", ")}]`

/** A callback's body, with a blank line between its statements. */
export const bodyOf = (statements: ReadonlyArray<string>): string =>
  `{\n${statements.join("\n\n")}\n}`
