/** A module's contract tests: each entry with its samples, against scripted handlers. */
import type { ModuleModel, ToolModel } from "../../resolve/model.ts"
import { moduleFile } from "../layout.ts"
import { bodyOf } from "../text/code.ts"
import { jsonLiteral, stringLiteral } from "../text/literals.ts"
import { type SourceFile, sourceFile } from "../text/sourceFile.ts"

const testOf = (kind: string, key: string, samples?: object): string =>
  `contract.${kind}(${stringLiteral(key)}${samples ? `, ${jsonLiteral(samples)}` : ""})`

/** `todo` names the samples that the tool needs and the build could not make. */
const toolSamples = ({ samples, output, failure }: ToolModel): object => ({
  arguments: samples.arguments,
  result: output && samples.result,
  failure: failure && samples.failure,
  declaresFailure: failure && samples.failure === undefined ? true : undefined,
  invalid: samples.invalidArguments && {
    arguments: samples.invalidArguments.value,
    field: samples.invalidArguments.field,
  },
})

export const contractTestFile = (module: ModuleModel): SourceFile => {
  const summary =
    "/** What clients can rely on, whatever the handlers do: these tests script them. */"
  return sourceFile(moduleFile(module, "contract.test"), summary, (use) => {
    const definition = use.value("definition", moduleFile(module, "definition"))
    const settings = use.value("settings", "settings.ts")
    const make = use.value("contractTests", "runtime/testing/contract.ts")
    const statements = [
      `const contract = ${make}({ ${settings}, protocol, ${definition} })`,
      "contract.lists()\ncontract.unknownEntries()",
      ...module.tools.map((tool) => testOf("tool", tool.descriptor.name, toolSamples(tool))),
      ...module.resources.map(({ descriptor }) => testOf("resource", descriptor.uri)),
      ...module.resourceTemplates.map(({ descriptor, sample }) =>
        testOf("resourceTemplate", descriptor.uriTemplate, sample),
      ),
      ...module.prompts.map(({ descriptor, sample }) => testOf("prompt", descriptor.name, sample)),
    ]
    return [
      `${use.value("describe", "vitest")}.each(${settings}.protocols)("on %s", (protocol) => ${bodyOf(statements)})`,
    ]
  })
}
