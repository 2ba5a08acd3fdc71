/** The schemas that judge one and the same value. */
import type { Scope } from "../../../templates/runtime/schema/evaluate.ts"
import type { NormalObject, NormalSchema } from "../../../templates/runtime/schema/normal.ts"

const branchesOf = (schema: NormalObject): Array<NormalSchema | undefined> => [
  ...(schema.anyOf ?? []),
  ...(schema.oneOf ?? []),
  ...Object.values(schema.dependentSchemas ?? {}),
  schema.if,
  schema.then,
  schema.else,
  schema.not,
]

/** The schema and those that it applies to its value: whatever the value is, or in some case. */
export const relativesOf = (
  root: NormalSchema,
  scope: Scope,
  which: "certain" | "possible",
): Array<NormalObject> => {
  const found = new Set<NormalSchema | undefined>([root])
  for (const schema of found) {
    if (typeof schema !== "object") continue
    if (schema.$ref !== undefined) found.add(scope.definition(schema.$ref))
    schema.allOf?.forEach((part) => found.add(part))
    if (which === "possible") branchesOf(schema).forEach((branch) => found.add(branch))
  }
  return [...found].filter((schema) => typeof schema === "object")
}
