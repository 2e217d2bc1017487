// The files that a shell script names, found without running it. No reading of a script can be exact, so this one is
// lenient: it takes any syntax, and says when it has met something that it cannot follow.
import { posix } from "node:path";

export interface GitCall {
  /** From git's command on, such as `reset --hard`. */
  line: string;
  folder: string;
}

export interface ScriptPaths {
  /** Run by an interpreter, or sourced. All paths are absolute. */
  interpreted: string[];
  /** Every path that it names, the interpreted ones too. */
  named: string[];
  written: string[];
  /** What it copies, and so reads to any depth. */
  copied: string[];
  /** Its calls of git, but for those in a folder of ours or a new one. */
  gitCalls: GitCall[];
  /** The first word whose file is only known when the script runs. */
  unknown?: string;
}

export interface ScriptScope {
  /** It is changed by the script's assignments, as a file that is sourced changes its caller's variables. */
  variables: Record<string, string | undefined>;
  /** Missing if relative paths are of no interest, as in a worktree. A `cd` to an absolute path sets it. */
  cwd?: string;
  /** Where `cd -` leads. */
  previousCwd?: string;
  /** The script's own file, if it has one: as it is called, and with its links followed. */
  file?: { called: string; real: string };
}

/** The value for a variable that leads to nothing of the user's, such as the folder that a build installs into. */
export const OURS = "\0";

const TOKEN = /(?:[^\s;&|<>()"'`\\]+|\\[^]|"(?:[^"\\]+|\\[^])*"|'[^']*')+|>+&?|[;&|\n()`]/g;
const COMMENT = /(^|[ \t])#.*/gm;
const OWN_FILE = /\$(?:0|BASH_SOURCE\b|\{(?:0|BASH_SOURCE(?:\[0\])?(?::?-\$0)?)(%\/\*)?\})/g;
/** A command that only prints a path, with no other command inside it. */
const PATH_COMMAND =
  /(?:\$\(|`) *(?:CDPATH=\S* +)?(dirname|realpath|readlink|cd)(?: +-[\w-]+)* +"?([^\s"'`();&|]+)"?(?: *[&\d]?> *[\w/&]+)*(?: *(?:&&|;) *pwd[ \w-]*)? *[)`]/g;
const [CALLED_FILE, REAL_FILE] = ["CRASHBISECT_CALLED_SCRIPT", "CRASHBISECT_REAL_SCRIPT"];
const PWD_COMMAND = /\$\(pwd(?: -[LP])?\)|`pwd`/g;
const MKTEMP = /\$\(mktemp -d[ \w./-]*\)/g;
const NEW_FOLDER = "${CRASHBISECT_NEW_FOLDER}";
const VARIABLE = /\$(\w+)|\$\{(\w+)(?::?[-=]([^}]*))?\}/g;
const INTERPRETER = /(^|\/)(\.|source|(ba|da|z|k)?sh|python[\d.]*|perl|ruby|node)$/;
const BEFORE_PROGRAM =
  /^(if|then|else|elif|do|while|until|!|\{|exec|env|nice|time|command|export|-.*|\w+=[^]*)$/;
const WRITES_ALL = /^(tee|touch|rm|mv|mkdir|truncate|flock)$/;
const WRITES_LAST = /^(cp|install|ln)$/;
const COPIES = /^(cp|rsync|lndir)$/;
const DEEPEST_QUOTING = 3;
const DEEPEST_PATH_COMMANDS = 6;

/** Scripts find their own folder in many ways, such as `$(dirname "$(readlink -f "$0")")`. This makes each a plain path. */
function withPlainPaths(script: string): string {
  let text = script
    .replace(MKTEMP, () => NEW_FOLDER)
    .replace(PWD_COMMAND, () => "${PWD}")
    .replace(OWN_FILE, (_, folder?: string) => `\${${CALLED_FILE}}${folder ? "/.." : ""}`);
  for (let depth = 0; depth < DEEPEST_PATH_COMMANDS; depth++) {
    text = text.replace(PATH_COMMAND, (_, program: string, path: string) => {
      if (program === "dirname") return `${path}/..`;
      return program !== "cd" && path === `\${${CALLED_FILE}}` ? `\${${REAL_FILE}}` : path;
    });
  }
  return text;
}

function expand(token: string, { variables, cwd, previousCwd }: ScriptScope): string {
  const valueOf = (name: string): string | undefined =>
    (name === "PWD" ? cwd : name === "OLDPWD" ? previousCwd : undefined) ?? variables[name];
  const word = token.replace(/^~(?=\/)/, "$$HOME").replace(/\\([^])|["']/g, "$1");
  return word.replace(
    VARIABLE,
    (whole: string, bare?: string, braced?: string, fallback?: string) =>
      valueOf(bare ?? braced ?? whole) ?? fallback ?? whole,
  );
}

/** A path may stand behind an option, as in `-DFILE=/a`, `-I/a`, `-Wl,-rpath,/a` and `@/a`. */
function pathsIn(word: string, cwd: string | undefined): string[] {
  const parts = new Set([word, ...word.split(/[=,:@]/)].map((part) => part.replace(/^-\w(?=\/)/, "")));
  return [...parts].flatMap((part) => {
    if (part === "" || part.startsWith("-") || part.includes(OURS)) return [];
    if (part.startsWith("/")) return posix.resolve(part);
    return cwd === undefined ? [] : posix.resolve(cwd, part);
  });
}

/** git may stand behind any launcher. A folder that only the running script knows is taken to be under the one before. */
function gitCallOf(words: string[], cwd: string | undefined): GitCall[] {
  const git = words.findIndex((word) => /(^|\/)git$/.test(word));
  const args = git < 0 ? [] : words.slice(git + 1);
  const start = args.findIndex((word, at) => !word.startsWith("-") && !/^-[Cc]$/.test(args[at - 1] ?? ""));
  const named = args.find((_, at) => at < start && args[at - 1] === "-C");
  const folder = named === undefined ? cwd : pathsIn(named, cwd)[0];
  if (start < 0 || folder === undefined || folder.includes(NEW_FOLDER)) return [];
  return [{ line: args.slice(start).join(" "), folder }];
}

function readCommand(words: string[], scope: ScriptScope, found: ScriptPaths): void {
  const start = words.findIndex((word) => !BEFORE_PROGRAM.test(word));
  const [program, ...args] = start < 0 ? [] : words.slice(start);
  const operands = args.filter((word) => !word.startsWith("-"));
  const paths = (word: string | undefined): string[] => (word === undefined ? [] : pathsIn(word, scope.cwd));
  const isUnknown = (word: string): boolean => word.includes("$") && !word.includes(OURS);
  const isPattern = (word: string): boolean =>
    word.startsWith("/") && /[$*?]/.test(word) && !word.includes(OURS);

  found.named.push(...words.flatMap(paths));
  found.written.push(...words.flatMap((word, at) => (words[at - 1] === "-o" ? paths(word) : [])));
  found.unknown ??= words.find(isPattern);
  if (program === undefined) return;
  if (WRITES_ALL.test(program)) found.written.push(...operands.flatMap(paths));
  if (WRITES_LAST.test(program)) found.written.push(...paths(operands.at(-1)));
  if (COPIES.test(program)) found.copied.push(...operands.slice(0, -1).flatMap(paths));
  if (program !== "echo") found.gitCalls.push(...gitCallOf([program, ...args], scope.cwd));
  if (program === "eval") found.unknown ??= program;
  if (program === "cd" && (args[0] === "-" || operands[0] !== undefined))
    [scope.previousCwd, scope.cwd] = [scope.cwd, args[0] === "-" ? scope.previousCwd : paths(operands[0])[0]];
  // An interpreter may stand behind any launcher, but `.` is also a folder.
  const at = words.findIndex((word, index) => INTERPRETER.test(word) && (word !== "." || index === start));
  const script =
    at < 0 || words[at + 1] === "-c" ? undefined : words.slice(at + 1).find((word) => !word.startsWith("-"));
  found.interpreted.push(...paths(script));
  found.unknown ??= [script ?? program].find(isUnknown);
}

function read(text: string, scope: ScriptScope, found: ScriptPaths, depth: number): void {
  let words: string[] = [];
  let previous = "";
  // A `cd` in a subshell ends with it.
  const outerFolders: Pick<ScriptScope, "cwd" | "previousCwd">[] = [];
  for (const token of [...(text.match(TOKEN) ?? []), ";"]) {
    const word = expand(token, scope);
    if (/^[;&|\n()`]$/.test(token)) {
      readCommand(words, scope, found);
      if (token === "(") outerFolders.push({ cwd: scope.cwd, previousCwd: scope.previousCwd });
      if (token === ")") Object.assign(scope, outerFolders.pop());
      words = [];
    } else if (previous.startsWith(">")) found.written.push(...pathsIn(word, scope.cwd));
    else if (!token.startsWith(">")) {
      words.push(word);
      const [, name, value] = /^(\w+)=([^]*)$/.exec(word) ?? [];
      if (name !== undefined) scope.variables[name] = value;
      // Quotes may hold commands, as in `sh -c '…'`, `trap '…' EXIT` and `"$(cat …)"`.
      if ((["-c", "trap"].includes(previous) || /\$\(|`/.test(token)) && depth < DEEPEST_QUOTING)
        read(token.replace(/^(\w+=)?["']|["']$/g, ""), { ...scope }, found, depth + 1);
    }
    previous = token;
  }
}

export function pathsInScript(text: string, scope: ScriptScope): ScriptPaths {
  const found: ScriptPaths = { interpreted: [], named: [], written: [], copied: [], gitCalls: [] };
  if (scope.file !== undefined)
    Object.assign(scope.variables, { [CALLED_FILE]: scope.file.called, [REAL_FILE]: scope.file.real });
  read(withPlainPaths(text.replace(/\\\n/g, "").replace(COMMENT, "$1")), { ...scope }, found, 0);
  return found;
}
