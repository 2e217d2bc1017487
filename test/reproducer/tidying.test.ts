import { join } from "node:path";
import { expect, test } from "vitest";
import { gitIn } from "../../src/git/client.js";
import { refuseTidying } from "../../src/reproducer/tidying.js";
import { writeFiles } from "../support/index.js";
import { straight } from "../support/world.js";

const WORK = { edited: "make.sh", untracked: "notes.txt", ignored: "config.mk" };

test.each([
  ["git reset -q --hard", "edited", true],
  ["git reset -q --hard", "untracked", false],
  ["git -c a=b --no-pager checkout .", "edited", true],
  ["git checkout-index -a", "edited", false],
  ["git -C /elsewhere checkout v1", "edited", false],
  ["git log --grep clean", "untracked", false],
  ["git stash", "edited", true],
  ["git stash list", "edited", false],
  ["git stash -u", "untracked", true],
  ["git clean -fd", "untracked", true],
  ["git clean -n", "untracked", false],
  ["git clean -fd --dry-run", "untracked", false],
  ["git clean -fd -e bisect-run.sh", "untracked", true],
  ["git clean -fd -e my-fix", "ignored", false],
  ['trap "git reset -q --hard" EXIT', "edited", true],
  ["cd /tmp; (cd /usr); cd -; git reset --hard", "edited", true],
  ['top=$(pwd); cd /tmp; cd "$top"; git reset --hard', "edited", true],
  ['cd "$(mktemp -d)"; cd "$OLDPWD"; git reset --hard', "edited", true],
  ['cd /tmp; git -C "$PWD" reset --hard', "edited", false],
  ["git clean -fd", "ignored", false],
  ["git clean -fdx", "ignored", true],
  ["# git clean -fd", "untracked", false],
  ["GIT=${GIT:-git}; $GIT reset --hard", "edited", true],
  ['cd "$(mktemp -d)"; git reset --hard', "edited", false],
  ['d=$(mktemp -d); git -C "$d" reset --hard', "edited", false],
  ['top=$(git rev-parse --show-toplevel); cd "$top"; git reset --hard', "edited", true],
  ["timeout 10 git reset --hard", "edited", true],
  ['cd "$(git rev-parse --show-toplevel)"; git reset --hard', "edited", true],
])("`%s` beside an %s file is refused: %s", async (line, work, isRefused) => {
  const { home } = straight(1, {}, { files: { ".gitignore": "config.mk\n" } });
  const root = join(home, "repo");
  writeFiles(root, { [WORK[work]]: "mine\n" });
  const command = { program: "sh", args: ["-c", `true\n${line}`], cwd: root, env: {} };
  const plan = { repository: { root, git: gitIn(root) }, recipe: { build: "make" } };
  const message = await refuseTidying(command, plan).catch((error) => error.message);
  expect(String(message).includes("uncommitted work")).toBe(isRefused);
});

test.each([
  ["git reset --hard; make", false],
  ['(cd "$CRASHBISECT_REPO" && ls); git reset --hard', false],
  ['cd "$CRASHBISECT_REPO"; git checkout -f $CRASHBISECT_COMMIT', true],
])("the recipe `%s` is refused beside an edited file: %s", async (build, isRefused) => {
  const root = join(straight(1, {}).home, "repo");
  writeFiles(root, { [WORK.edited]: "mine\n" });
  const command = { program: "gcc", args: ["a.c"], cwd: root, env: {} };
  const plan = { repository: { root, git: gitIn(root) }, recipe: { build } };
  const message = await refuseTidying(command, plan).catch((error) => error.message);
  expect(String(message).includes("uncommitted work")).toBe(isRefused);
});

test("an edit that `--assume-unchanged` hides counts as work", async () => {
  const root = join(straight(1, {}).home, "repo");
  const git = gitIn(root);
  await git(["reset", "--hard"]);
  await git(["update-index", "--assume-unchanged", WORK.edited]);
  writeFiles(root, { [WORK.edited]: "mine\n" });
  const command = { program: "sh", args: ["-c", "git reset --hard"], cwd: root, env: {} };
  const plan = { repository: { root, git }, recipe: { build: "make" } };
  await expect(refuseTidying(command, plan)).rejects.toThrow("uncommitted work");
});
