/** Writes manifest.schema.json from the definition that validates manifests. */
import { writeFileSync } from "node:fs"
import { manifestSchema } from "../generator/resolve/keys/manifest.ts"

writeFileSync("manifest.schema.json", `${JSON.stringify(manifestSchema, null, 2)}\n`)
