import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const PURE_FOLDERS = ["command", "crash", "search", "investigation", "triage", "report"];
const IO_FOLDERS =
  "exec|git|build|oracle|reproducer|reduce|releases|settings|bisect|slurm|nightly|output|cli";
const IO_MODULES =
  "(node:)?(fs|child_process|os|process|net|https?|readline|tty|worker_threads)(/.*)?|" +
  "execa|simple-git|proper-lockfile|write-file-atomic|log-update|which";

const restrict = (...patterns) => ({ "@typescript-eslint/no-restricted-imports": ["error", { patterns }] });

export default defineConfig(
  { ignores: ["dist", "crashbisect-out"] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["src/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-non-null-assertion": "error",
    },
  },
  {
    files: ["src/**/*.ts"],
    ignores: ["src/exec/**"],
    rules: restrict({ regex: "^(execa|(node:)?child_process)$", message: "Only exec/ starts processes." }),
  },
  {
    files: PURE_FOLDERS.map((folder) => `src/${folder}/**/*.ts`),
    rules: {
      ...restrict({
        regex: `^(${IO_MODULES}|(\\.\\./)+(${IO_FOLDERS})/.*)$`,
        allowTypeImports: true,
        message: "This folder is pure: take the data as an argument.",
      }),
      "no-restricted-globals": ["error", "process", "console", "fetch"],
    },
  },
);
