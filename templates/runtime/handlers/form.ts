/** The forms that `ctx.elicit` shows, and the type of answer that each one gives. */

interface Labelled {
  readonly title?: string
  readonly description?: string
}

type Choices = ReadonlyArray<{ readonly const: string; readonly title: string }>

export type FormField = Labelled &
  (
    | {
        readonly type: "string"
        readonly default?: string
        readonly minLength?: number
        readonly maxLength?: number
        readonly format?: "email" | "uri" | "date" | "date-time"
        readonly enum?: ReadonlyArray<string>
        readonly enumNames?: ReadonlyArray<string>
        readonly oneOf?: Choices
      }
    | {
        readonly type: "number" | "integer"
        readonly default?: number
        readonly minimum?: number
        readonly maximum?: number
      }
    | { readonly type: "boolean"; readonly default?: boolean }
    | {
        readonly type: "array"
        readonly default?: ReadonlyArray<string>
        readonly minItems?: number
        readonly maxItems?: number
        readonly items:
          | { readonly type: "string"; readonly enum: ReadonlyArray<string> }
          | { readonly anyOf: Choices }
      }
  )

/** The flat subset of JSON Schema that MCP clients can draw. */
export interface Form {
  readonly type: "object"
  readonly properties: Readonly<Record<string, FormField>>
  readonly required?: ReadonlyArray<string>
}

type ChoiceOf<Field> = Field extends { readonly enum: ReadonlyArray<infer Choice> }
  ? Choice
  : Field extends
        | { readonly oneOf: ReadonlyArray<{ readonly const: infer Choice }> }
        | { readonly anyOf: ReadonlyArray<{ readonly const: infer Choice }> }
    ? Choice
    : string

type ValueOf<Field> = Field extends { readonly type: "boolean" }
  ? boolean
  : Field extends { readonly type: "number" | "integer" }
    ? number
    : Field extends { readonly items: infer Items }
      ? ReadonlyArray<ChoiceOf<Items>>
      : ChoiceOf<Field>

/** A list that is typed as any strings says nothing of which fields it names. */
type RequiredIn<F> = F extends { readonly required: ReadonlyArray<infer Name> }
  ? string extends Name
    ? never
    : Name
  : never

export type FormContent<F extends Form, Fields = F["properties"]> = {
  readonly [Name in keyof Fields & RequiredIn<F>]: ValueOf<Fields[Name]>
} & { readonly [Name in Exclude<keyof Fields, RequiredIn<F>>]?: ValueOf<Fields[Name]> }
