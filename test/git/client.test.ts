import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { gitIn } from "../../src/git/client.js";
import { scratch } from "../support/index.js";

async function repository() {
  const git = gitIn(scratch());
  await git(["init"]);
  return git;
}

test("a failure with no message is still a failure, unless its exit code is expected", async () => {
  const git = await repository();
  const args = ["rev-parse", "--quiet", "--verify", "nothing"];
  await expect(git(args)).rejects.toMatchObject({ name: "GitError", exitCode: 1 });
  expect(await git(args, { okExits: [1] })).toBe("");
});

test("empty input ends instead of hanging", async () => {
  const git = await repository();
  expect(await git(["hash-object", "--stdin"], { input: "" })).toMatch(/^e69de29b/);
});

test("the user's configuration and GIT_DIR stay out", async () => {
  const home = scratch({ config: "[core]\nautocrlf = true\n" });
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(home, "config"));
  vi.stubEnv("GIT_DIR", join(home, "elsewhere"));
  vi.stubEnv("EDITOR", "vi");
  const [ours, theirs] = [await repository(), gitIn(home, { asUser: true })];
  vi.unstubAllEnvs();
  expect(await ours(["config", "--get", "core.autocrlf"], { okExits: [1] })).toBe("");
  expect(await ours(["rev-parse", "--git-dir"])).toBe(".git\n");
  expect(await theirs(["config", "--get", "core.autocrlf"])).toBe("true\n");
});
