import { devNull } from "node:os";
import { simpleGit } from "simple-git";

export interface GitCall {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Exit codes beside 0 that are an answer, not a failure. */
  okExits?: number[];
}

/** Runs one git command and resolves to its standard output. */
export type Git = (args: string[], call?: GitCall) => Promise<string>;

export class GitError extends Error {
  override readonly name = "GitError";

  constructor(
    args: string[],
    readonly exitCode: number,
    readonly stderr: string,
  ) {
    super(`git ${args[0]} failed: ${stderr.trim() || `exit ${exitCode}`}`);
  }
}

const ALWAYS = {
  LC_ALL: "C",
  GIT_TERMINAL_PROMPT: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_OPTIONAL_LOCKS: "0",
  // Into a pipe, git would write a long history one commit at a time.
  GIT_FLUSH: "0",
};

/** The user's hooks, signing, filters and line endings stay out, and our commits get the same ids on every run. */
const ISOLATED = {
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  XDG_CONFIG_HOME: devNull,
  GIT_TEMPLATE_DIR: "",
  GIT_AUTHOR_NAME: "crashbisect",
  GIT_AUTHOR_EMAIL: "crashbisect@invalid",
  GIT_AUTHOR_DATE: "@946684800 +0000",
  GIT_COMMITTER_NAME: "crashbisect",
  GIT_COMMITTER_EMAIL: "crashbisect@invalid",
  GIT_COMMITTER_DATE: "@946684800 +0000",
};

/** Inherited from a hook or a `git bisect run`, variables such as GIT_DIR would aim us at another repository. */
const KEPT_FROM_USER = /^GIT_(EXEC_PATH|SSH|SSL_|ASKPASS|PROXY_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/;

/**
 * git in `folder`. `asUser` keeps the user's configuration, which reading their repository (`safe.directory`) and
 * fetching (credentials, proxies) need.
 */
export function gitIn(folder: string, options: { env?: Record<string, string>; asUser?: boolean } = {}): Git {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith("GIT_") || KEPT_FROM_USER.test(name),
  );
  const base = { ...Object.fromEntries(inherited), ...ALWAYS, ...(options.asUser ? {} : ISOLATED) };
  return async (args, { input, env, okExits = [] } = {}) => {
    const variables = { ...base, ...options.env, ...env };
    let failure: GitError | undefined;
    const output = await simpleGit({
      baseDir: folder,
      allowEnvironment: Object.keys(variables),
      allowConfig: ["*"],
      completion: { onExit: false },
      input: () => (input === undefined ? undefined : Buffer.from(input)),
      // simple-git would take a silent failure for success.
      errors: (_error, { exitCode, stdErr }) => {
        if (exitCode !== 0 && !okExits.includes(exitCode)) {
          failure = new GitError(args, exitCode, Buffer.concat(stdErr).toString());
        }
        return undefined;
      },
    })
      .env(variables)
      .raw(args);
    if (failure) throw failure;
    return output;
  };
}

export function lines(output: string): string[] {
  return output.split("\n").filter((line) => line !== "");
}
