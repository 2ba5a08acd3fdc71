/** How much a manifest may ask of a build. */

/** Of all the manifest's files together, and again of what one file's aliases repeat. */
export const MAX_BYTES = 64 * 1024 * 1024

/** `MAX_BYTES`, as messages say it. */
export const MAX_SIZE = `${MAX_BYTES / 1024 / 1024} MB`

/** Lists and mappings inside one another, through aliases too; and includes inside includes. */
export const MAX_DEPTH = 128

/** The values that the aliases of one file stand for, all together. */
export const MAX_ALIASED_VALUES = 1_000_000
