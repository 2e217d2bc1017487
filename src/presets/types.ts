export interface PresetRecipe {
  /** As `--build` would take it. */
  script: string;
  /** What it builds, in a few words. */
  summary: string;
  /** Programs that it needs on the machine that builds. */
  tools: string[];
}
