/** What the emitters of one module's files share. */
import type { Model, ModuleModel } from "../../resolve/model.ts"
import type { Group } from "../groups.ts"
import type { ModuleSchemas } from "../schema/module.ts"

export interface ModuleContext {
  readonly model: Model
  readonly module: ModuleModel
  readonly groups: ReadonlyArray<Group>
  readonly schemas: ModuleSchemas
}
