// Seeded values that are valid or nearly so. They are only guesses: a validator must judge them.
import fc from "fast-check"

const STRAYS = [null, true, 0, -1, 1.5, 2 ** 53, "", "x", "1", "💡", [], [null], {}, { stray: 1 }]

export const makeNearValues = (seed) => {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 10_007 })
  let drawn = 0
  const below = (count) => numbers[drawn++ % numbers.length] % count
  const pick = (options) => options[below(options.length)]
  const around = (...limits) =>
    pick(limits.filter((limit) => limit !== undefined)) + pick([0, 0, 0, -1, 1])
  const size = (least = 0, most = least + 2) => Math.max(0, Math.min(around(least, most), 300))

  /** Follows the schema, and often stands on its limits or just past them. */
  const guess = (schema, top = schema, depth = 0) => {
    if (typeof schema !== "object" || depth > 12) return pick(STRAYS)
    const next = (member) => guess(member, top, depth + 1)
    const { $ref, anyOf = schema.oneOf, allOf, properties = {}, required = [] } = schema
    if ($ref)
      return next(
        $ref
          .split("/")
          .slice(1)
          .reduce((held, key) => held[key], top),
      )
    if (schema.const !== undefined) return schema.const
    if (schema.enum) return pick(schema.enum)
    if (anyOf && !schema.properties) return next(pick(anyOf))
    if (allOf && !schema.properties) return next(pick(allOf))
    switch (pick([schema.type].flat())) {
      case "object": {
        const names = Object.keys(properties).filter((name) => required.includes(name) || below(2))
        const more = typeof schema.additionalProperties === "object" && below(2)
        return Object.fromEntries([
          ...names.map((name) => [name, next(properties[name])]),
          ...(more ? [["more", next(schema.additionalProperties)]] : []),
        ])
      }
      case "array": {
        const prefix = schema.prefixItems ?? (Array.isArray(schema.items) ? schema.items : [])
        const length = Math.min(size(schema.minItems, schema.maxItems), depth > 3 ? 4 : 30)
        return Array.from({ length }, (_, at) => next(prefix[at] ?? schema.items))
      }
      case "string":
        return pick(["a", "1", "💡"]).repeat(size(schema.minLength, schema.maxLength))
      case "integer":
      case "number":
        return around(
          1,
          schema.minimum,
          schema.maximum,
          schema.exclusiveMinimum,
          schema.exclusiveMaximum,
        )
      case "boolean":
        return below(2) === 0
      case "null":
        return null
      default:
        return pick(STRAYS)
    }
  }

  /** The value with one change, at any depth. */
  const mutate = (value) => {
    if (typeof value !== "object" || value === null) return pick(STRAYS)
    const entries = Object.entries(value)
    const at = below(entries.length || 1)
    const change = entries.length === 0 ? "add" : pick(["drop", "add", "enter", "enter", "replace"])
    if (change === "drop") entries.splice(at, 1)
    else if (change === "add") entries.push(["stray", entries[at]?.[1] ?? pick(STRAYS)])
    else entries[at][1] = change === "enter" ? mutate(entries[at][1]) : pick(STRAYS)
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries)
  }

  return { guess, mutate }
}
