/** Where generated files stand, and the way from them to the author's. */
import { posix } from "node:path"
import type { Model, ModuleModel } from "../resolve/model.ts"

/** From the generated folder. */
export const moduleFolder = (module: ModuleModel): string => `modules/${module.fileName}`

/** A module's file, from the generated folder. */
export const moduleFile = (module: ModuleModel, name: string): string =>
  `${moduleFolder(module)}/${name}.ts`

/** A module's handlers file, from the working directory. */
export const handlersPath = (model: Model, module: ModuleModel): string =>
  posix.join(model.paths.handlers, `${module.fileName}.ts`)

/** Deep enough that no `../` of a path from the working directory is lost at the root. */
const anchorOf = (...paths: Array<string>): string => "/_".repeat(paths.join("/").split("/").length)

const between = (from: string, to: string): string => {
  const anchor = anchorOf(from, to)
  return posix.relative(posix.resolve(anchor, from), posix.resolve(anchor, to))
}

/** A file of the handlers folder, from the generated one. */
export const authorFile = (model: Model, name: string): string =>
  between(model.paths.generated, posix.join(model.paths.handlers, `${name}.ts`))

/** A generated file, as a file of the handlers folder imports it. */
export const specifierFromHandlers = (model: Model, path: string): string => {
  const relative = between(model.paths.handlers, posix.join(model.paths.generated, path))
  return relative.startsWith("../") ? relative : `./${relative}`
}
