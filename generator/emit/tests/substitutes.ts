/** The type of handlers/_testing.ts. */
import type { Model } from "../../resolve/model.ts"
import { authorFile, moduleFile } from "../layout.ts"
import { block } from "../text/code.ts"
import { typeKey } from "../text/literals.ts"
import { type SourceFile, sourceFile } from "../text/sourceFile.ts"

export const substitutesFile = (model: Model): SourceFile => {
  const summary =
    "/** What `_testing.ts`, beside the handlers, may replace in the example tests. */"
  return sourceFile("testing.ts", summary, (use) => {
    const members = model.modules.map((module) => {
      const { name, identifier, fileName } = module
      const substitute = use.type("Substitute", "runtime/testing/substitute.ts")
      const handlers = use.type("Handlers", moduleFile(module, "handlers"), `${identifier}Handlers`)
      const file = use.typeNamespace(`${identifier}File`, authorFile(model, fileName))
      return `readonly ${typeKey(name)}?: ${substitute}<${handlers}, typeof ${file}>`
    })
    return [`/** By module. */\nexport type Substitutes = ${block(members)}`]
  })
}
