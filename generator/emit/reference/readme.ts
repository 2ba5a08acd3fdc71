/** generated/README.md: the server's reference, and how to connect a client. */
import { blocks, code, inline, paragraphs, table } from "../../markdown.ts"
import type { Model, ModuleModel } from "../../resolve/model.ts"
import { connectSection } from "./connect.ts"
import { promptSection, resourceSection, templateSection, toolSection } from "./entries.ts"

const modulesSection = (modules: ReadonlyArray<ModuleModel>): string =>
  blocks(
    "## Modules",
    table(
      ["Module", "Tools", "Resources", "Resource templates", "Prompts"],
      modules.map(({ name, tools, resources, resourceTemplates, prompts }) => [
        code(name),
        ...[tools, resources, resourceTemplates, prompts].map((entries) =>
          entries.map(({ descriptor }) => code(descriptor.name)).join(", "),
        ),
      ]),
    ),
  )

export const emitReference = (model: Model): string => {
  const { server, modules } = model
  const section = (heading: string, of: (module: ModuleModel) => Array<string>): string => {
    const entries = modules.flatMap(of)
    return entries.length === 0 ? "" : [`## ${heading}`, ...entries].join("\n\n")
  }
  return `${blocks(
    `# ${inline(server.title ?? server.name)}`,
    paragraphs(server.description ?? ""),
    table(
      ["Name", "Version", "MCP versions", "Website"],
      [
        [
          code(server.name),
          inline(server.version),
          server.protocols.join(", "),
          code(server.websiteUrl ?? ""),
        ],
      ],
    ),
    server.instructions && blocks("## Instructions to the model", paragraphs(server.instructions)),
    connectSection(model),
    modules.length > 1 && modulesSection(modules),
    section("Tools", ({ tools }) => tools.map(toolSection)),
    section("Resources", ({ resources }) => resources.map(resourceSection)),
    section("Resource templates", (module) => module.resourceTemplates.map(templateSection)),
    section("Prompts", ({ prompts }) => prompts.map(promptSection)),
  )}\n`
}
