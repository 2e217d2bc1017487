import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import type { Private } from "../report/redact.js";

/** What this process knows that no report may show. */
export function ourPrivate(): Private {
  const home = homedir();
  return {
    homes: existsSync(home) ? [home, realpathSync(home)] : [home],
    variables: Object.entries(process.env),
  };
}
