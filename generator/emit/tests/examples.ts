/** A module's example tests: the manifest's examples, against the author's handlers. */
import type { EntryModel, ExampleModel, Model, ModuleModel } from "../../resolve/model.ts"
import { authorFile, moduleFile } from "../layout.ts"
import { arrayOf, bodyOf, objectOf } from "../text/code.ts"
import { jsonLiteral, stringLiteral } from "../text/literals.ts"
import { type SourceFile, sourceFile } from "../text/sourceFile.ts"

const suitesOf = <Entry extends EntryModel<{ readonly name: string }, ExampleModel>>(
  kind: string,
  entries: ReadonlyArray<Entry>,
  checkOf: (example: Entry["examples"][number], entry: Entry) => string,
): Array<string> =>
  entries
    .filter(({ examples }) => examples.length > 0)
    .map((entry) => {
      const tests = entry.examples.map((example) => {
        const call = `(${stringLiteral(example.name)}, () => server.${checkOf(example, entry)})`
        return example.live ? `test${call}` : `// The example is not \`live\`.\ntest.skip${call}`
      })
      const title = stringLiteral(`${kind} ${entry.descriptor.name}`)
      return `describe(${title}, () => ${bodyOf(tests)})`
    })

const matchOf = ({ match }: ExampleModel): string | undefined =>
  match === "exact" ? undefined : match

const suitesOfModule = (module: ModuleModel): Array<string> => [
  ...suitesOf("tool", module.tools, (example, tool) => {
    const { arguments: args, result, failure } = example
    const expected = {
      arguments: args,
      [tool.output ? "result" : "content"]: result,
      [tool.failure ? "failure" : "failureText"]: failure,
      match: matchOf(example),
    }
    return `expectCall(${stringLiteral(tool.descriptor.name)}, ${jsonLiteral(expected)})`
  }),
  ...suitesOf("resource", [...module.resources, ...module.resourceTemplates], (example) => {
    const { uri, result, notFound } = example
    return notFound
      ? `expectNotFound(${stringLiteral(uri)})`
      : `expectRead(${jsonLiteral({ uri, result, match: matchOf(example) })})`
  }),
  ...suitesOf(
    "prompt",
    module.prompts,
    ({ arguments: args, contains }, { descriptor: { name } }) => {
      return `expectPrompt(${stringLiteral(name)}, ${jsonLiteral({ arguments: args, contains })})`
    },
  ),
]

/** A prompt can embed any module's resource; nothing else needs another module to start. */
const modulesNeededBy = (model: Model, module: ModuleModel): ReadonlyArray<ModuleModel> => {
  const mayEmbed = module.prompts.some(
    ({ examples, messages }) =>
      examples.length > 0 && (messages?.some((message) => "resource" in message) ?? true),
  )
  return model.modules.filter(
    (other) =>
      other === module || (mayEmbed && other.resources.length + other.resourceTemplates.length > 0),
  )
}

/** None for a module without examples. */
export const exampleTestFile = (
  model: Model,
  module: ModuleModel,
  hasSubstitutes: boolean,
): Array<SourceFile> => {
  const suites = suitesOfModule(module)
  if (suites.length === 0) return []
  const summary = "/** The manifest's examples, run in order against the real handlers. */"
  return [
    sourceFile(moduleFile(module, "examples.test"), summary, (use) => {
      const loader = (path: string): string => `() => import(${use.specifier(path)})`
      const options = objectOf({
        settings: use.value("settings", "settings.ts"),
        protocol: "protocol",
        module: stringLiteral(module.name),
        load: arrayOf(
          modulesNeededBy(model, module).map((each) => loader(moduleFile(each, "module"))),
        ),
        substitutes: hasSubstitutes
          ? objectOf({
              load: loader(authorFile(model, "_testing")),
              modules: jsonLiteral(model.modules.map(({ name }) => name)),
            })
          : undefined,
      })
      const server = `const server = ${use.value("liveServer", "runtime/testing/examples.ts")}(${options})`
      use.value("test", "vitest")
      return [
        `${use.value("describe", "vitest")}.each(settings.protocols)("on %s", (protocol) => ${bodyOf([server, ...suites])})`,
      ]
    }),
  ]
}
