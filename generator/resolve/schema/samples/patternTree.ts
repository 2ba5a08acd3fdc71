/** Parses a regular expression just far enough to write text that matches it. */

export type PatternNode =
  /** One character: a literal, an escape, a class or a dot, as it is written. */
  | { readonly kind: "character"; readonly source: string }
  | { readonly kind: "group"; readonly names: ReadonlyArray<string>; readonly branches: Branches }
  | {
      readonly kind: "repeat"
      readonly node: PatternNode
      readonly min: number
      readonly max: number
    }
  | { readonly kind: "lookahead"; readonly node: PatternNode }
  | { readonly kind: "backreference"; readonly name: string }

type Branches = ReadonlyArray<ReadonlyArray<PatternNode>>

const TOKEN = new RegExp(
  [
    String.raw`\((?:\?(?:<?[=!]|<[^>]+>|[a-z-]*:))?`,
    String.raw`\[(?:\\[^]|[^\]\\])*\]`,
    String.raw`(?:[*+?]|\{[\d,]+\})\??`,
    String.raw`\\u[dD][89abAB]..\\u....`,
    String.raw`\\(?:[pPu]\{[^}]*\}|k<[^>]+>|u....|x..|c.|\d+|[^])`,
    "[^]",
  ].join("|"),
  "gu",
)

const boundsOf = (quantifier: string): { min: number; max: number } => {
  const [, min, comma, max] = /^\{(\d+)(,?)(\d*)/.exec(quantifier) ?? []
  if (min !== undefined)
    return { min: Number(min), max: comma ? Number(max || Infinity) : Number(min) }
  return { min: quantifier[0] === "+" ? 1 : 0, max: quantifier[0] === "?" ? 1 : Infinity }
}

/** The pattern must be valid in Unicode mode. Assertions but `(?=…)` are left out. */
export const parsePattern = (pattern: string): PatternNode => {
  const tokens = (pattern.match(TOKEN) ?? []).values()
  let captures = 0

  const namesOf = (opening: string): Array<string> => {
    const name = /^\(\?<(.+)>$/.exec(opening)?.[1]
    if (name !== undefined) return [String(++captures), name]
    return opening === "(" ? [String(++captures)] : []
  }

  const readGroup = (names: ReadonlyArray<string>): PatternNode => {
    const branches: Array<Array<PatternNode>> = [[]]
    for (let token = tokens.next().value; token && token !== ")"; token = tokens.next().value) {
      const branch = branches.at(-1)!
      if (token === "|") branches.push([])
      else if (token === "(?=") branch.push({ kind: "lookahead", node: readGroup([]) })
      else if (/^\(\?<?[=!]/.test(token)) readGroup([])
      else if (token.startsWith("(")) branch.push(readGroup(namesOf(token)))
      else if (/^[*+?{]/.test(token))
        branch.push({ kind: "repeat", node: branch.pop()!, ...boundsOf(token) })
      else if (/^\\[k1-9]/.test(token))
        branch.push({ kind: "backreference", name: token.replace(/^\\(?:k<)?|>$/g, "") })
      else if (!/^(?:[$^]|\\[bB])$/.test(token)) branch.push({ kind: "character", source: token })
    }
    return { kind: "group", names, branches }
  }

  return readGroup([])
}
