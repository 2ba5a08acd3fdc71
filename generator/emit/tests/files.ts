/** The generated tests. */
import type { Model } from "../../resolve/model.ts"
import type { SourceFile } from "../text/sourceFile.ts"
import { contractTestFile } from "./contract.ts"
import { exampleTestFile } from "./examples.ts"
import { substitutesFile } from "./substitutes.ts"

export const testFiles = (model: Model, hasSubstitutes: boolean): Array<SourceFile> => [
  substitutesFile(model),
  ...model.modules.flatMap((module) => [
    contractTestFile(module),
    ...exampleTestFile(model, module, hasSubstitutes),
  ]),
]
