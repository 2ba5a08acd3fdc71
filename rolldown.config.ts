import { defineConfig } from "rolldown"

export default defineConfig({
  input: { cli: "generator/cli/main.ts", index: "generator/index.ts" },
  platform: "node",
  external: [/^(?:effect|@effect\/|oxfmt|rolldown|ts-morph|gpt-tokenizer)/],
  output: { dir: "dist", cleanDir: true },
})
