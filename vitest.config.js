import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Tests mostly wait for their processes, so even two cores can take two.
    maxWorkers: Math.max(2, availableParallelism() >> 1),
    setupFiles: ["test/support/setup.ts"],
    // Tests run real builds and compilers. These limits catch a hang; they do not measure speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
