import { afterEach, expect, test, vi } from "vitest";
import { identifyScript } from "../../src/toolchain/identity.js";
import { scratch, writeFiles } from "../support/index.js";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["cp -r HOME/overlay/. . && make", {}, "overlay/src/config.h", true],
  ["make", { CFLAGS: "-O2 -include HOME/site.h" }, "site.h", true],
  ["cc $OPTIONS a.c", { OPTIONS: "-g -IHOME/deps" }, "deps/dep.h", true],
  ["make CACHE=HOME/work", {}, "work/objects/a.o", false],
  ["make >>$LOG", { LOG: "HOME/build.log" }, "build.log", false],
])("with `%s` and %o, an edit of %s makes stored builds guesses: %s", async (recipe, env, file, isRead) => {
  const home = scratch({ [file]: "" });
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value.replace("HOME", home));
  const contextNow = async () =>
    (await identifyScript("build", recipe.replace("HOME", home), {}, home)).context;
  const before = await contextNow();
  writeFiles(home, { [file]: "edited\n" });
  expect((await contextNow()) !== before).toBe(isRead);
});
