import { afterAll, beforeAll, expect, test } from "vitest"
import { compileCodecs, object } from "../../support/codecs.ts"

const string = { type: "string" }
const ref = (name) => ({ $ref: `#/schemas/${name}` })

const manifest = {
  schemas: {
    Isbn: { ...string, pattern: "^[0-9]{13}$", description: "Digits only." },
    Page: object({ limit: { type: "integer", default: 20 } }),
    Book: object({ isbn: ref("Isbn"), title: string }, { additionalProperties: false }),
    ListBooksInput: object({ shelf: string }),
    Unused: string,
  },
  tools: [
    {
      name: "find_book",
      inputSchema: object(
        {
          isbn: ref("Isbn"),
          copies: { type: "integer", minimum: 1, default: 1, description: "How many." },
          format: { enum: ["paper", "audio"], deprecated: true, title: "Format" },
          notes: { type: ["array", "null"], items: string },
        },
        { required: ["isbn"], title: "Error" },
      ),
    },
    { name: "list_books", inputSchema: ref("ListBooksInput") },
    {
      name: "shelve",
      inputSchema: object(
        {
          page: ref("Page"),
          book: { allOf: [ref("Book"), { required: ["title"] }] },
          labels: { type: "object", additionalProperties: string },
          at: {
            type: "array",
            prefixItems: [string, { type: "number" }],
            minItems: 2,
            maxItems: 2,
          },
          extra: { type: "object" },
        },
        { required: ["page", "book", "labels", "at", "extra"] },
      ),
      outputSchema: object({ page: ref("Page"), note: string }, { required: ["page"] }),
    },
    { name: "ping", outputSchema: object({ row: { type: "object" } }, { required: ["row"] }) },
    {
      name: "walk",
      inputSchema: object({
        next: { $ref: "#" },
        label: { anyOf: [{ anyOf: [{ not: {} }, string] }, { type: "null" }] },
      }),
    },
  ],
}

const usage = `
import type * as Types from "./generated/modules/mcp/types.ts"

export const read = (find: Types.FindBookInput, shelve: Types.ShelveInput, ping: Types.PingInput) => {
  const given: Array<number> = [find.copies, shelve.page.limit, shelve.at[1]]
  const title: string = shelve.book.title
  const label: string | undefined = shelve.labels["colour"]
  // @ts-expect-error An object that is not said to be open has no index signature.
  const misspelt = find.isbm
  // @ts-expect-error Nor has one with no properties.
  const absent = ping.anything
  // @ts-expect-error It is optional.
  const format: string = find.format
  // @ts-expect-error It is read-only.
  find.notes?.push("x")
  return [given, title, label, misspelt, absent, format, shelve.extra["anything"]]
}

export const result: Types.ShelveOutput = { page: {}, note: undefined }
interface Row { readonly id: number }
export const ofRow = (row: Row): Types.PingOutput => ({ row })
// @ts-expect-error A free-form object is no promise.
export const unawaited = (row: Promise<Row>): Types.PingOutput => ({ row })
// @ts-expect-error Nor is it an array.
export const ofRows = (row: Array<Row>): Types.PingOutput => ({ row })
export const label = (walk: Types.WalkInput): string | null | undefined => walk.next?.next?.label
// @ts-expect-error A required field is missing.
export const partial: Types.ShelveOutput = { note: "x" }
`

let project
beforeAll(async () => {
  project = await compileCodecs(manifest, { "usage.ts": usage })
})
afterAll(() => project?.remove())

test("a common schema is an ordinary struct", () => {
  expect(project.generated("schemas")).toContain(`
export const FindBookInput: Schema.Codec<Types.FindBookInput, unknown> = Schema.Struct({
  isbn: Isbn,
  copies: withDefault(Integer.check(Schema.isGreaterThanOrEqualTo(1)), 1),
  format: Schema.optionalKey(Schema.Literals(["paper", "audio"])),
  notes: Schema.optionalKey(Schema.NullOr(Schema.Array(Schema.String))),
}).pipe(open)
`)
  expect(project.generated("schemas")).not.toContain("satisfying")
})

test("its type is a documented interface, named for its tool whatever its title", () => {
  expect(project.generated("types")).toContain(`
/** The arguments of the tool \`find_book\`. */
export interface FindBookInput {
  readonly isbn: Isbn
  /**
   * How many.
   * @minimum 1
   * @default 1
   */
  readonly copies: number
  /** @deprecated */
  readonly format?: "paper" | "audio"
  readonly notes?: ReadonlyArray<string> | null
}
`)
})

test("a shared schema is declared once, or twice where inputs get its defaults", () => {
  const names = project.generated("shared").match(/(?<=^export const )\w+/gm)
  expect(names.sort()).toEqual(["Book", "Isbn", "ListBooksInput", "Page", "PageWithDefaults"])
})

test("a schema that refers to its own root is declared once", () => {
  expect(project.generated("types").match(/interface Walk\w*/g)).toEqual(["interface WalkInput"])
  expect(project.input("walk", { next: { label: 1 } })).toEqual({
    error: "next.label: Expected string | null, got number",
  })
})

test("the types let right code compile, and no other", async () => {
  expect(await project.tsc()).toMatchObject({ code: 0, stdout: "" })
})
