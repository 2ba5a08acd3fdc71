import { defineConfig } from "vitest/config"

// Apart from `npm test`, since it needs nginx.
export default defineConfig({
  test: {
    include: ["test/nginx/*.test.ts"],
    globalSetup: "test/support/compileCli.ts",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
})
