import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

/*
 * A project's sources are kept once, with every version in them. Lines between `//@if FEATURE`, `//@else` and
 * `//@end` (`#@if` in scripts) belong to the commits that have, or lack, that feature. A file left empty does not exist.
 */
const DIRECTIVE = /^\s*(?:\/\/|#)@(if|else|end)(?: (\S+))?$/;

/** Maps each path under `folder` to its lines. */
export function readTemplates(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return new Map(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8").split(/\r?\n/)]));
}

/** The file's text in a commit that has `features`, or null if it has no such file. */
export function render(lines, features) {
  const conditions = [];
  const kept = lines.filter((line) => {
    const [, directive, feature] = DIRECTIVE.exec(line) ?? [];
    if (directive === "if") conditions.push(features.has(feature));
    else if (directive === "else") conditions.push(!conditions.pop());
    else if (directive === "end") conditions.pop();
    return directive === undefined && conditions.every(Boolean);
  });
  return kept.join("\n") || null;
}
