import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // Tests run real builds and compilers. These limits catch a hang; they do not measure speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
