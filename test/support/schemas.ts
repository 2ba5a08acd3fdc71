import { Ajv2020 } from "ajv/dist/2020.js"
import { memoryReader } from "../../generator/load/readers.ts"
import { resolveManifest } from "../../generator/resolve/manifest.ts"
import { problemsOf } from "../../generator/resolve/schema/validate.ts"

export const DRAFT_07 = "http://json-schema.org/draft-07/schema#"

/** Resolves manifest/mcp.yaml among files in memory. A file that is not text is written as JSON. */
export const resolveFiles = (files) => {
  const texts = Object.entries(files).map(([path, content]) => [
    `manifest/${path}`,
    typeof content === "string" ? content : JSON.stringify(content),
  ])
  const reader = memoryReader(Object.fromEntries(texts), "/project")
  return resolveManifest("manifest/mcp.yaml", { cwd: "/project", reader })
}

/** Resolves a schema as a tool's failure, which may be of any type. */
export const resolveSchema = (schema, { schemas = {}, files = {}, formats = false } = {}) => {
  const { model, diagnostics } = resolveFiles({
    "mcp.yaml": {
      server: { validation: { formats } },
      schemas,
      tools: [{ name: "t", failureSchema: schema }],
    },
    ...files,
  })
  const resolved = model?.modules[0].tools[0].failure
  const problems = (value) => problemsOf(resolved, value, { formats })
  return { resolved, diagnostics, problems, accepts: (value) => problems(value).length === 0 }
}

/** An independent validator for a 2020-12 schema. */
export const ajvFor = (schema) =>
  new Ajv2020({ strict: false, validateFormats: false, validateSchema: false }).compile(schema)
