import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";

export function git(folder, ...args) {
  const identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.org"];
  return execaSync("git", [...identity, ...args], { cwd: folder }).stdout;
}

/** Writes a real git repository quickly. `commit` returns a mark; `write` returns the commit id of each mark. */
export class RepositoryBuilder {
  stream = [];

  constructor(path) {
    this.path = path;
  }

  /** `files` maps a path to its text, to null (delete it) or to `{ submodule: commit }`. */
  commit(files, { branch = "main", from, merge, message } = {}) {
    const mark = this.stream.length + 1;
    const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const changes = Object.entries(files).map(([path, content]) => {
      if (content === null) return `D ${path}\n`;
      if (content.submodule) return `M 160000 ${content.submodule} ${path}\n`;
      return `M ${content.startsWith("#!") ? 100755 : 100644} inline ${path}\n${data(content)}`;
    });
    this.stream.push(
      `commit refs/heads/${branch}\nmark :${mark}\n` +
        `committer Tester <tester@example.org> ${1_600_000_000 + mark * 3600} +0000\n` +
        data(message ?? `Step ${mark}`) +
        (from ? `from :${from}\n` : "") +
        (merge ? `merge :${merge}\n` : "") +
        changes.join(""),
    );
    return mark;
  }

  write() {
    mkdirSync(this.path, { recursive: true });
    git(this.path, "init", "--quiet", "--initial-branch=main");
    const marks = join(this.path, ".git/marks");
    const input = this.stream.join("\n");
    execaSync("git", ["fast-import", "--quiet", `--export-marks=${marks}`], { cwd: this.path, input });
    git(this.path, "reset", "--quiet", "--hard");
    const lines = readFileSync(marks, "utf8").trim().split("\n");
    return Object.fromEntries(lines.map((line) => line.slice(1).split(" ")));
  }
}
