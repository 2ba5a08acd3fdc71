/** The files above the modules: the settings, the composed server and the executable. */
import type { Model, ModuleModel } from "../resolve/model.ts"
import { authorFile, moduleFile } from "./layout.ts"
import { arrayOf, objectOf } from "./text/code.ts"
import { jsonLiteral } from "./text/literals.ts"
import { type SourceFile, sourceFile } from "./text/sourceFile.ts"

const SETTINGS = "runtime/settings.ts"

const settingsFile = (model: Model): SourceFile =>
  sourceFile("settings.ts", "/** The manifest's `server` and `http`, with defaults. */", (use) => [
    `export const settings: ${use.type("ServerSettings", SETTINGS)} = ${jsonLiteral(model.server)}`,
    `export const http: ${use.type("HttpSettings", SETTINGS)} = ${jsonLiteral(model.http)}`,
  ])

const bindingOf = (module: ModuleModel): string => `${module.identifier}Module`

const serverFile = (model: Model, hasHooks: boolean): SourceFile => {
  const summary = "/** The server, for a program that embeds it. Importing this starts nothing. */"
  return sourceFile("server.ts", summary, (use) => {
    const modules = model.modules.map((module) =>
      use.value("module", moduleFile(module, "module"), bindingOf(module)),
    )
    const options = objectOf({
      settings: use.value("settings", "settings.ts"),
      http: use.value("http", "settings.ts"),
      features: model.http.authorization
        ? `{ ${use.value("authorization", "runtime/http/authorization/feature.ts")} }`
        : undefined,
      modules: arrayOf(modules),
      hooks: hasHooks ? use.namespace("hooks", authorFile(model, "_server")) : undefined,
    })
    return [
      [
        `export { Catalog } from ${use.specifier("runtime/catalog/catalog.ts")}`,
        `export { Principal } from ${use.specifier("runtime/handlers/principal.ts")}`,
        `export { ${modules.join(", ")} }`,
      ].join("\n"),
      `export const server = ${use.value("makeServer", "runtime/server.ts")}(${options})`,
      "export const { layerCatalog, layerStdio, layerHttp, layerRoutes, fetch } = server",
    ]
  })
}

const mainFile = (): SourceFile =>
  sourceFile("main.ts", "/** The executable. `--help` lists its flags. */", (use) => [
    [
      "// The server is imported late, so that stdout is guarded before any handler loads.",
      `void ${use.value("runMain", "runtime/process/main.ts")}(() => import(${use.specifier("server.ts")}))`,
    ].join("\n"),
  ])

export const serverFiles = (model: Model, hasHooks: boolean): Array<SourceFile> => [
  settingsFile(model),
  serverFile(model, hasHooks),
  mainFile(),
]
