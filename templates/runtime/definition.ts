/** What generated code says of a module: its entries, and how to validate their values. */
import type * as Tool from "effect/ai/Tool"
import type * as Layer from "effect/Layer"
import type * as Schema from "effect/Schema"
import type {
  FixedContent,
  FixedMessage,
  PromptDescriptor,
  ResourceDescriptor,
  TemplateDescriptor,
  ToolDescriptor,
} from "./descriptors.ts"

interface Entry<Descriptor> {
  readonly descriptor: Descriptor
  /** The handler's key. Default: the descriptor's name. */
  readonly handler?: string
  readonly scopes?: ReadonlyArray<string>
}

interface WithVariables {
  /** Loads what turns the client's strings into a typed object. Absent when there are none. */
  readonly parameters?: () => Promise<Schema.Codec<unknown, unknown>>
  /** The values of each variable that is an `enum`. */
  readonly completions?: Readonly<Record<string, ReadonlyArray<string>>>
}

export interface ToolEntry extends Entry<ToolDescriptor> {
  readonly timeoutMs?: number
}

/** Schemas are loaded at the first call of a group's tool, so that start-up never builds them. */
export interface ToolGroup {
  readonly entries: ReadonlyArray<ToolEntry>
  readonly load: () => Promise<{ readonly tools: ReadonlyArray<Tool.Any> }>
}

export interface ResourceEntry extends Entry<ResourceDescriptor> {
  /** Absent when a handler gives it. */
  readonly content?: FixedContent
}

export interface TemplateEntry extends Entry<TemplateDescriptor>, WithVariables {
  /** The variables that hold an array though the template gives them no `*`. */
  readonly lists?: ReadonlyArray<string>
}

export interface PromptEntry extends Entry<PromptDescriptor>, WithVariables {
  /** Absent when a handler gives them. */
  readonly messages?: ReadonlyArray<FixedMessage>
}

export interface ModuleDefinition {
  readonly name: string
  readonly tools: ReadonlyArray<ToolGroup>
  readonly resources: ReadonlyArray<ResourceEntry>
  readonly resourceTemplates: ReadonlyArray<TemplateEntry>
  readonly prompts: ReadonlyArray<PromptEntry>
}

/** A handler with its types erased; each module's `Handlers` type holds the exact ones. */
export type AnyHandler = (...args: Array<never>) => unknown

type HandlersByKey = Readonly<Record<string, AnyHandler | undefined>>

export interface AnyHandlers {
  readonly tools?: HandlersByKey
  readonly resources?: HandlersByKey
  readonly resourceTemplates?: HandlersByKey
  readonly prompts?: HandlersByKey
  readonly completions?: Readonly<Record<string, HandlersByKey | undefined>>
}

/** A definition with the author's code: the unit that a catalog loads and unloads. */
export interface Module {
  readonly definition: ModuleDefinition
  readonly handlers: AnyHandlers
  readonly layer?: Layer.Layer<never, unknown> | undefined
}
