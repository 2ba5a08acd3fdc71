/** A file of the runtime's schema folder, from the generated folder. */
export const runtimeFile = (name: string): string => `runtime/schema/${name}.ts`
