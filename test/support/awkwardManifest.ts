/** Manifests in which every name and text is one that a careless generator would trip over. */
import fc from "fast-check"

export const AWKWARD_NAMES = [
  ["__proto__", "constructor", "toString", "hasOwnProperty", "index", "Schema", "Error", "Tool"],
  ["class", "default", "await", "type", "properties", "$ref", "then", "Handlers", "Types"],
  ["2fa", "get-user", "get_user", "getUser", "GET_USER", "get.user", "-", "_"],
  ["поиск", "検索", "بحث", "🔍", "a b", 'say "hi"', "*/", "`${1}`", "a\\b", "%s", "../up"],
].flat()

/** Run as code, the first few end the process. */
const AWKWARD_PIECES = [
  "*/ process.exit(3) /*",
  "${process.exit(3)}",
  '" + process.exit(3) + "',
  "' + process.exit(3) + '",
  "\u2028process.exit(3)",
  '\nimport x from "./runtime/missing.ts"\n',
  "\n// @ts-expect-error\n",
  "@ts-nocheck",
  "// @vitest-environment missing ",
  "\n//# sourceMappingURL=data:application/json;base64,AAAA\n",
  "\u00a0\u3000\u200b",
  ["`", "\\", "\\u0041", "\r\n", "\r", "\t", "\0", "\u2029", "\u202e", "\ufeff", "$&", "$1", "%s"],
  ["</script>", "<!--", "|", " ", "日本語", "עברית", "👩‍🔬", "e\u0301"],
].flat()

const piece = fc.oneof(
  fc.constantFrom(...AWKWARD_PIECES),
  fc.string({ unit: "binary", maxLength: 3 }),
)

/** `{{` has a meaning in a prompt's message. */
export const awkwardText = fc
  .array(piece, { minLength: 1, maxLength: 6 })
  .map((pieces) => pieces.join("").replaceAll("{", "{ ").replaceAll("${ ", "${") + ".")

/** Uses `name` for an entry of each kind, a shared schema and a property, and `text` everywhere else. */
const entriesOf = (name, text, index) => {
  const value = { [name]: text }
  const schema = {
    type: "object",
    title: text,
    description: text,
    properties: {
      [name]: { description: text, enum: [text, name] },
      note: { type: "string", default: text },
    },
    required: [name],
  }
  const shared = { $ref: `#/schemas/${encodeURIComponent(name.replaceAll("/", "~1"))}` }
  const described = { name, title: text, description: text, _meta: { nested: value } }
  return {
    schema,
    tool: {
      ...described,
      annotations: { title: text, readOnlyHint: true },
      inputSchema: schema,
      outputSchema: shared,
      failureSchema: shared,
      examples: [{ name: text, arguments: value, result: { ...value, note: text } }],
    },
    resource: { ...described, uri: `odd://fixed/${index}`, text },
    template: {
      ...described,
      uriTemplate: `odd://open/${index}/{id}`,
      parameters: { id: { type: "string", description: text } },
    },
    prompt: {
      ...described,
      arguments: [
        { name, description: text },
        { name: "topic", required: true },
      ],
      messages: [{ role: "user", text: `${text}{{topic}}` }],
    },
  }
}

export const awkwardManifest = (pairs: Array<[name: string, text: string]>) => {
  const all = pairs.map(([name, text], index) => entriesOf(name, text, index))
  const [[name, text]] = pairs
  return {
    server: {
      name,
      version: text,
      title: text,
      instructions: text,
      protocols: ["2026-07-28", "2025-11-25"],
    },
    schemas: Object.fromEntries(all.map(({ schema, tool }) => [tool.name, schema])),
    tools: all.map(({ tool }) => tool),
    resources: all.map(({ resource }) => resource),
    resourceTemplates: all.map(({ template }) => template),
    prompts: all.map(({ prompt }) => prompt),
  }
}
