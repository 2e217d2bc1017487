import { execaSync } from "execa";

const START_SECONDS = Date.UTC(2024, 0, 8, 9) / 1000;
const SECONDS_BETWEEN_COMMITS = 7 * 3600 + 1020;

/** Runs git without the user's configuration, so that every machine writes the same repository. */
export function git(folder, args, options = {}) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  Object.assign(env, { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", LC_ALL: "C" });
  return execaSync("git", args, { cwd: folder, env, extendEnv: false, ...options }).stdout;
}

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

function change([path, content]) {
  if (content === null) return `D ${path}\n`;
  if (typeof content !== "string") return `M 160000 ${content.id} ${path}\n`;
  return `M ${content.startsWith("#!") ? 100755 : 100644} inline ${path}\n${data(content)}`;
}

/** A history for `git fast-import`. Authors and dates are fixed, and so commit ids are too. */
export class History {
  #commits = [];
  #stream = [];

  constructor(project) {
    this.identity = `The ${project} developers <${project}@example.org>`;
  }

  /**
   * `files` maps a path to its text, to null (delete it), or to a written commit of another history (a submodule).
   * Returns the commit, which has an `id` after `write`. Only the branch `main` is checked out.
   */
  commit(subject, files, { branch = "main", from, merge } = {}) {
    const commit = { subject, mark: this.#commits.length + 1 };
    const seconds = START_SECONDS + commit.mark * SECONDS_BETWEEN_COMMITS;
    this.#commits.push(commit);
    this.#stream.push(
      `commit refs/heads/${branch}\nmark :${commit.mark}\ncommitter ${this.identity} ${seconds} +0000\n` +
        data(`${subject}\n`) +
        (from ? `from :${from.mark}\n` : "") +
        (merge ? `merge :${merge.mark}\n` : "") +
        Object.entries(files).map(change).join(""),
    );
    return commit;
  }

  get latest() {
    return this.#commits.at(-1);
  }

  /** Tags the latest commit. */
  tag(name) {
    this.#stream.push(`reset refs/tags/${name}\nfrom :${this.latest.mark}\n`);
  }

  write(folder) {
    git(".", ["init", "--quiet", "--initial-branch=main", "--", folder]);
    const questions = this.#commits.map(({ mark }) => `get-mark :${mark}\n`).join("");
    const input = `${this.#stream.join("\n")}\n${questions}`;
    const ids = git(folder, ["fast-import", "--quiet"], { input }).split("\n");
    this.#commits.forEach((commit, index) => (commit.id = ids[index]));
    git(folder, ["reset", "--quiet", "--hard"]);
  }
}
