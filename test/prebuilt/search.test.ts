import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { History } from "../../scenarios/lib/history.js";
import { archiveOf, serveBucket } from "../support/bucket.js";
import { crashbisectJson } from "../support/index.js";
import { blamed, BUG, crashIn, straight } from "../support/world.js";

const COMMAND = ["clang++", "-O2", "-c", "a.c"];
const RENAME = `; mv "$CRASHBISECT_PREFIX/bin/shcc" "$CRASHBISECT_PREFIX/bin/clang++"`;
const BANNER = `[ "$1" != --version ] || { echo 'clang version 19.0.0git'; exit; }`;
const compiler = (crashes) => `#!/bin/sh\n${BANNER}\n${crashes ? crashIn("Folder", "true") : ""}`;

/** Chromium's bucket, with a compiler for each `step`th commit. `body` gives the compiler of a position, or null. */
function chromiumOf({ ids }, step, body) {
  const keyOf = (at) => `Linux_x64/clang-llvmorg-19-init-${at}-g${ids[at].slice(0, 8)}-1.tar.xz`;
  const listed = ids.map((_, at) => at).filter((at) => at % step === 0);
  return serveBucket({
    "Linux_x64/clang-llvmorg-19-init-1-g0123abcd-1-buildlog.txt": () => null,
    ...Object.fromEntries(
      listed.map((at) => [keyOf(at), () => body(at) && archiveOf({ "bin/clang": body(at) }, "-J")]),
    ),
  });
}

const WHERE = ["--repo", "repo", "--good", "old", "--out", "out", "--cache", "cache", "--no-reduce"];
const run = ({ home }, ...options) =>
  crashbisectJson(["run", ...WHERE, ...options, "--", ...COMMAND], { cwd: home });
const fromChromium = ({ url }) => ["--prebuilt", "chromium", "--prebuilt-url", url];

test("20,000 commits with a download for every 50th take at most 9 builds, all in the last gap", async () => {
  const world = straight(20_000, { 12_327: BUG });
  const [bad, good] = [true, false].map((crashes) => archiveOf({ "bin/clang": compiler(crashes) }, "-z"));
  const keys = world.ids.flatMap((id, at) =>
    at % 50 === 0
      ? [
          [
            `Linux_x64/clang-llvmorg-19-init-${at}-g${id.slice(0, 10)}-1.tgz`,
            () => (at >= 12_327 ? bad : good),
          ],
        ]
      : [],
  );
  const bucket = await serveBucket(Object.fromEntries(keys));
  const result = await run(world, ...fromChromium(bucket), "--build", world.build + RENAME);
  expect({ blamed: blamed(result), revert: result.json.culprits[0].revert }).toEqual({
    blamed: [world.ids[12_327]],
    revert: "fixes",
  });
  const built = world.builds().map((id) => world.ids.indexOf(id));
  expect(built.length).toBeLessThanOrEqual(9);
  expect(built.filter((at) => at !== 19_999 && (at < 12_300 || at > 12_350))).toEqual([]);
});

test("without a recipe the gap is the answer, around missing builds, and the line that goes on closes it", async () => {
  const world = straight(64, { 27: BUG });
  const bucket = await chromiumOf(world, 5, (at) => ([30, 60].includes(at) ? null : compiler(at >= 27)));
  const { json } = await run(world, ...fromChromium(bucket));
  expect({
    status: json.status,
    candidates: json.candidates.toSorted(),
    commits: json.range.commits,
  }).toEqual({
    status: "ambiguous",
    candidates: world.ids.slice(26, 36).sort(),
    commits: 64,
  });
  expect(json.reason).toContain(`${world.ids[25].slice(0, 12)}..${world.ids[35].slice(0, 12)}`);
  const next = json.next.slice(1).map((word) => (word === "YOUR RECIPE" ? world.build + RENAME : word));
  expect(blamed(await crashbisectJson(next))).toEqual([world.ids[27]]);
});

test("compilers that were missing in an earlier search are asked for again", async () => {
  const world = straight(8, { 5: BUG });
  let isPublished = false;
  const bucket = await chromiumOf(world, 2, (at) => (isPublished ? compiler(at >= 5) : null));
  expect((await run(world, ...fromChromium(bucket))).json.status).toBe("cannot-build");
  isPublished = true;
  const { json } = await run(world, ...fromChromium(bucket));
  expect(json.candidates.toSorted()).toEqual(world.ids.slice(5, 7).sort());
});

test("a gap of one commit is found without a recipe", async () => {
  const world = straight(8, { 5: BUG });
  const bucket = await chromiumOf(world, 1, (at) => compiler(at >= 5));
  expect(blamed(await run(world, ...fromChromium(bucket)))).toEqual([world.ids[5]]);
});

test.each([
  ["assertions", compiler(false), "does not show the crash"],
  ["the target", "#!/bin/sh\necho 'error: unable to create target' >&2; exit 1\n", "unable to create target"],
])("a source that lacks %s is dropped after one download, and never taken for good", async (_, body, why) => {
  const world = straight(16, { 3: BUG });
  const bucket = await chromiumOf(world, 4, () => body);
  const alone = await run(world, ...fromChromium(bucket));
  expect(alone.json).toMatchObject({
    status: "cannot-build",
    candidates: [],
    reason: expect.stringContaining(why),
  });
  const built = await run(world, ...fromChromium(bucket), "--build", world.build + RENAME);
  expect({
    blamed: blamed(built),
    downloads: bucket.requests.filter((url) => /^[^?]*\.xz$/.test(url)).length,
  }).toEqual({
    blamed: [world.ids[3]],
    downloads: 1,
  });
  expect(built.json.notes).toContainEqual(expect.stringContaining("--prebuilt chromium is not used"));
});

test("Emscripten's builds are found by DEPS, and those of tagged releases are left out", async () => {
  const world = straight(32, { 13: BUG });
  const index = new History("emscripten-releases");
  const deps = (at, other) =>
    `vars = {\n  'binaryen_revision': '${other}',\n\n  'llvm_project_revision': '${world.ids[at]}',\n}\n`;
  const rolls = [4, 8, 12, 16, 24, 30].flatMap((at) => [
    {
      at,
      commit: index.commit("Version RC", { DEPS: deps(at, "rc"), "DEPS.tagged-release": deps(at, "") }),
      isTagged: true,
    },
    { at, commit: index.commit("Roll v8", { DEPS: deps(at, "a") }), isMissing: at === 16 },
    { at, commit: index.commit("Roll binaryen", { DEPS: deps(at, "b") }) },
  ]);
  index.write(join(world.home, "index"));
  const objects = rolls.map(({ at, commit, isTagged, isMissing }) => [
    `linux/${commit.id}/wasm-binaries.${at < 10 ? "tbz2" : "tar.xz"}`,
    () =>
      !isMissing &&
      archiveOf({ "install/bin/clang": compiler(at >= 13 && !isTagged) }, at < 10 ? "-j" : "-J"),
  ]);
  const { url } = await serveBucket(Object.fromEntries(objects));
  const mirrors = [`emscripten=${url}/`, `emscripten-index=${join(world.home, "index")}`].flatMap((each) => [
    "--prebuilt-url",
    each,
  ]);
  const { json } = await run(world, "--prebuilt", "emscripten", ...mirrors);
  expect(json.candidates.toSorted()).toEqual(world.ids.slice(13, 17).sort());
});

test("--fetch runs only for the commits that --fetch-list names", async () => {
  const world = straight(32, { 13: BUG });
  const listed = [4, 11, 19, 27].map((at) => world.ids[at]);
  const list = `printf 'shcc-%.10s.tar.xz\\r\\n' ${listed.join(" ")}`;
  const fetch = `echo $CRASHBISECT_COMMIT >>"$CRASHBISECT_REPO/../fetches"; git -C "$CRASHBISECT_REPO" archive $CRASHBISECT_COMMIT | tar x; sh make.sh`;
  const result = await world.run(["--no-reduce", "--fetch", fetch, "--fetch-list", list]);
  expect(blamed(result)).toEqual([world.ids[13]]);
  const fetched = readFileSync(join(world.home, "fetches"), "utf8").trim().split("\n");
  expect(fetched.sort()).toEqual(listed.slice(1).sort());
});

test("releases narrows to two neighbouring builds with no repository", async () => {
  const world = straight(64, {});
  const bucket = await chromiumOf(world, 4, (at) => compiler(at >= 27));
  const words = ["releases", "--cache", "cache", ...fromChromium(bucket), "--", "clang-cpp-19", "-c", "a.c"];
  const { json } = await crashbisectJson(words, { cwd: world.home });
  expect(json).toMatchObject({
    lastGood: expect.stringContaining("19-init-24-"),
    firstBad: expect.stringContaining("19-init-28-"),
    run: expect.stringContaining(`--good ${world.ids[24].slice(0, 8)} --bad ${world.ids[28].slice(0, 8)}`),
  });
  expect(json.results.filter((row) => row.compiler.startsWith("chromium:")).length).toBeLessThanOrEqual(6);
});
