/** The type of a result's free-form object. */

/**
 * An index signature alone refuses a value whose type is an interface, such as a database row. The
 * second member takes those, but no promise, Effect, array, `Map` or `Set`.
 */
export type AnyObject =
  | { readonly [key: string]: unknown }
  | (object & { readonly then?: never; readonly [Symbol.iterator]?: never })
