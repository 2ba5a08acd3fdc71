import { readdirSync, readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { validSample } from "../../generator/resolve/schema/samples/valid.ts"
import { testData } from "../support/project.ts"
import { resolveSchema } from "../support/schemas.ts"

const groupsIn = (folder) =>
  readdirSync(testData("json-schema-suite", folder)).flatMap((file) =>
    JSON.parse(readFileSync(testData("json-schema-suite", folder, file), "utf8")),
  )

test.for(["draft2020-12", "formats"])(
  "%s: the evaluator is right, and a sample is found wherever one is known",
  (folder) => {
    const formats = folder === "formats"
    const faults = []
    let judged = 0
    for (const { description, schema, tests } of groupsIn(folder)) {
      const { resolved, accepts } = resolveSchema(schema, { formats })
      if (resolved === undefined) continue
      judged += tests.length
      for (const each of tests) {
        if (accepts(each.data) !== each.valid) faults.push(`${description}: ${each.description}`)
      }
      if (tests.some(({ valid }) => valid) && validSample(resolved, { formats }) === undefined) {
        faults.push(`${description}: no sample`)
      }
    }
    console.log(`${folder}: the evaluator judged ${judged} tests, with ${faults.length} faults`)
    expect(faults).toEqual([])
    expect(judged).toBeGreaterThanOrEqual(formats ? 397 : 1213)
  },
)
