// bench/lib/peerTools.ts writes these modules for each size.

interface BenchTool<Schema> {
  readonly name: string
  readonly description: string
  readonly annotations: { readonly title?: string; readonly readOnlyHint?: boolean }
  readonly inputSchema: Schema
  readonly outputSchema?: Schema
}

declare module "tools:json" {
  const tools: ReadonlyArray<BenchTool<{ type: "object" }>>
  export default tools
}

declare module "tools:zod" {
  const tools: ReadonlyArray<BenchTool<import("zod/v4").ZodObject>>
  export default tools
}

declare module "tools:effect" {
  const tools: ReadonlyArray<BenchTool<import("effect/Schema").Codec<object>>>
  export default tools
}
