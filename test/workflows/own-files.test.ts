// Nothing of the user's is lost in a folder that we write to.
import { appendFileSync, existsSync, readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { OwnFiles } from "../../src/output/own-files.js";
import { REPORT_NAMES } from "../../src/output/reports.js";
import { foreignWorkingFiles } from "../../src/output/working-files.js";
import { junitXml } from "../../src/report/junit.js";
import { pruneCache } from "../../src/toolchain/prune.js";
import { CLI, crashbisect, crashbisectJson, scratch, testWith, writeFiles } from "../support/index.js";
import { blamed, BUG, straight } from "../support/world.js";

const read = (...parts) => readFileSync(join(...parts), "utf8");
const mine = (names) => Object.fromEntries(names.map((name) => [name, "mine\n"]));
const contents = (folder, names) => Object.fromEntries(names.map((name) => [name, read(folder, name)]));

test("a taken name is refused before any build, and named", async () => {
  const world = straight(2, { 1: BUG });
  writeFiles(world.home, mine(["report.md", "repro/run.sh"]));
  const { exitCode, stderr } = await world.run(["--out", "."]);
  expect({ exitCode, builds: world.builds() }).toEqual({ exitCode: 2, builds: [] });
  expect(stderr).toMatch(/report\.md, .*repro\/run\.sh are in the way/);
  expect(existsSync(join(world.home, "clone.git"))).toBe(false);
});

test.each([
  ["journal.jsonl", "journal.jsonl"],
  ["clone.git/HEAD", "clone.git"],
  ["run.lock", "run.lock"],
  ["run.owner", "run.owner"],
  ["logs", "logs"],
  ["logs/0123456789ab/build.log", "logs/0123456789ab/build.log"],
  ["slurm", "slurm"],
])("the user's %s stands in a search's way", async (name, named) => {
  const out = scratch(mine([name]));
  expect(await foreignWorkingFiles(out, true)).toEqual([join(out, named)]);
});

test("files that appear during a search stay, and the culprit is still reported", async () => {
  const before =
    'for name in report.md cure.patch repro; do echo mine >"$CRASHBISECT_REPO/../out/$name"; done';
  const world = straight(3, { 1: BUG }, { before });
  const result = await world.run();
  const [out, names] = [join(world.home, "out"), ["report.md", "cure.patch", "repro"]];
  expect(blamed(result)).toEqual([world.ids[1]]);
  expect(contents(out, names)).toEqual(mine(names));
  expect(result.json.patch).toBe("crashbisect-cure.patch");
  expect(read(out, "crashbisect-report.md")).toContain(world.ids[1].slice(0, 12));
  expect(JSON.parse(read(out, "report.json")).notes).toEqual(
    expect.arrayContaining([
      expect.stringContaining("ours is `crashbisect-report.md`"),
      expect.stringContaining("`repro/run.sh` could not be written"),
    ]),
  );
});

test("a file stops being ours when it is edited, or replaced by a link", async () => {
  const out = scratch();
  const first = new OwnFiles(out, "bisection");
  for (const name of ["report.md", "cure.patch", "bisect.log"]) await first.write(name, "ours\n");
  appendFileSync(join(out, "cure.patch"), "mine\n");
  symlinkSync("report.md", join(out, "report.html"));
  const second = new OwnFiles(out, "bisection");
  expect(await second.obstacles(REPORT_NAMES)).toEqual([join(out, "report.html"), join(out, "cure.patch")]);
  await second.write("report.md", "newer\n");
  await second.removeOutdated();
  expect(readdirSync(out).sort()).toEqual([".report-files.json", "cure.patch", "report.html", "report.md"]);
});

test("run and reduce keep each other's source, and what a command reads stays", async () => {
  const out = scratch();
  const keep = (files, text) => files.write("repro/a.c", text, { isSource: true });
  expect(await keep(new OwnFiles(out, "other"), "small")).toBe("repro/a.c");
  expect(await keep(new OwnFiles(out, "bisection"), "large")).toBe("repro/reduced-a.c");
  await new OwnFiles(out, "bisection", [join(out, "repro/reduced-a.c")]).removeOutdated();
  expect([read(out, "repro/a.c"), read(out, "repro/reduced-a.c")]).toEqual(["small", "large"]);
  await new OwnFiles(out, "bisection").removeOutdated();
  expect(readdirSync(join(out, "repro"))).toEqual(["a.c"]);
});

test("what release 0.1.0 wrote is ours, listed or not, unless it was changed later", async () => {
  const out = scratch({
    "report.md": "### A crash\n",
    "report.json": "mine\n",
    "bisect.log": "git bisect start\n",
    "cure.patch": "diff --git a/x b/x\n",
    "status.json": '{"version":1,"state":"running","replay":[]}\n',
    "repro/a.c": "int a;\n",
    "repro/run.sh": '#!/bin/sh\ncd -- "$(dirname -- "$0")" || exit\nexec cc -c a.c\n',
    "repro/b.c": "int b;\n",
    ".report-files.json": '{"version":1,"files":["report.md","report.json","bisect.log"]}',
  });
  const tomorrow = new Date(Date.now() + 86_400_000);
  utimesSync(join(out, "bisect.log"), tomorrow, tomorrow);
  expect(await new OwnFiles(out, "bisection").obstacles([...REPORT_NAMES, "repro/a.c", "repro/b.c"])).toEqual(
    ["report.json", "bisect.log", "repro/b.c"].map((name) => join(out, name)),
  );
});

test("pruning leaves the user's files in the cache's folders", async () => {
  const hex = "0123456789abcdef01234567";
  const names = ["entries/mine/a", `entries/${hex}/a`, "files/b", "slots/one/c", "ccache/ccache.conf"].map(
    (name) => `v1/${name}`,
  );
  const halfMade = `v1/entries/${"f".repeat(24)}`;
  const cache = scratch(mine([...names, `${halfMade}/prefix/cc`]));
  await pruneCache(cache, { limitBytes: -1, failures: true, workspaces: true });
  expect(contents(cache, names)).toEqual(mine(names));
  expect(existsSync(join(cache, halfMade))).toBe(false);
});

function nightsIn(files) {
  const world = straight(2, { 1: BUG });
  writeFiles(world.home, { "corpus/a.c": "", "corpus/a.toml": 'command = "shcc a.c"', ...files });
  const words = [
    "nightly",
    "--repo",
    "repo",
    "--corpus",
    "corpus",
    "--cache",
    "cache",
    "--build",
    world.build,
  ];
  return { ...world, night: (...options) => crashbisectJson([...words, ...options], { cwd: world.home }) };
}

test("a night clears only its own logs, and not the journal of a run in the same folder", async () => {
  const world = nightsIn(mine(["logs/old.log"]));
  await world.night("--state", ".", "--bad", world.ids[0]);
  await world.night("--state", ".");
  expect(readdirSync(join(world.home, "logs")).sort()).toEqual([world.ids[1].slice(0, 12), "old.log"]);
  await world.run(["--out", ".", "--no-reduce"]);
  const journal = read(world.home, "journal.jsonl");
  expect((await world.night("--state", ".")).exitCode).toBe(0);
  expect(read(world.home, "journal.jsonl")).toContain(journal);
});

test.each(["state/index.html", "state/settled", "tests.xml"])(
  "a night refuses the user's %s",
  async (name) => {
    const world = nightsIn(mine([name]));
    const { exitCode, stderr } = await world.night("--state", "state", "--junit", "tests.xml");
    expect({ exitCode, stderr, builds: world.builds(), text: read(world.home, name) }).toEqual({
      exitCode: 2,
      stderr: expect.stringContaining(`${name} is in the way`),
      builds: [],
      text: "mine\n",
    });
  },
);

testWith("python3")("any subject stays text in JUnit", async () => {
  const subject = 'a[b[i]]>0 && c[d[j]]>0 <x y="z">';
  const culprits = [{ commit: "a".repeat(40), author: "", date: "", subject: `${subject}\x01\ud800` }];
  const row = { name: "]]>\n\x1f", state: "new", crash: null, culprits, candidates: [], reason: null };
  const program =
    "import sys, xml.etree.ElementTree as x; print(x.parse(sys.stdin).findtext('.//system-out'))";
  const input = junitXml({ status: "done", reason: null, results: [row] });
  expect((await execa("python3", ["-c", program], { input })).stdout).toContain(subject);
});

test.runIf(existsSync("/dev/full"))("a full disk under standard output gets a sentence", async () => {
  const words = [process.execPath, CLI, "cache", "--cache", scratch()];
  expect(await execa("sh", ["-c", '"$@" >/dev/full', "sh", ...words], { reject: false })).toMatchObject({
    exitCode: 2,
    stderr: "crashbisect: Cannot write to standard output: no space left on device.",
  });
});

test("reduce refuses the user's script before it compiles", async () => {
  const cwd = scratch({ ...mine(["repro/run.sh", "a.c"]), shcc: "#!/bin/sh\ntouch $0.ran\n" });
  const { exitCode, stderr } = await crashbisect(["reduce", "--out", ".", "--", join(cwd, "shcc"), "a.c"], {
    cwd,
  });
  expect({ exitCode, hasRun: existsSync(join(cwd, "shcc.ran")) }).toEqual({ exitCode: 2, hasRun: false });
  expect(stderr).toContain("repro/run.sh is in the way");
});

// Root may write anywhere, so it gives that right up for these commands.
const asUser =
  process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner"] : ["env"];

testWith(asUser[0])("read-only folders of a build are sealed, evicted and pruned", async () => {
  const world = straight(3, { 1: BUG });
  const lockUp =
    'mkdir -p "$d/ro" && echo $$ >"$d/ro/$$" && ln "$d/ro/$$" "$d/ro/$$.link" && chmod a-w "$d/ro"';
  const build = `${world.build}; for d in "$CRASHBISECT_PREFIX" "$CRASHBISECT_BUILD_DIR/$$"; do ${lockUp}; done`;
  const start = (...words) =>
    execa(asUser[0], [...asUser.slice(1), process.execPath, CLI, ...words], { cwd: world.home });
  const options = ["--build", build, "--cache-limit", "1K", "--no-reduce", "--json"];
  const { stdout } = await start("run", ...world.options, ...options, "--", ...world.command);
  expect(blamed({ json: JSON.parse(stdout) })).toEqual([world.ids[1]]);
  const pruned = await start("cache", "prune", "--all", "--cache", "cache", "--json");
  expect(JSON.parse(pruned.stdout)).toMatchObject({ entries: [], workspaceBytes: 0 });
});

test("`report` and `run` keep each other's sources and proofs", async () => {
  const out = scratch();
  const leave = async (writer, source, ...others) => {
    const files = new OwnFiles(out, writer);
    if (source) await files.write(source, writer, { isSource: true });
    for (const name of ["report.md", ...others]) await files.write(name, writer);
    await files.removeOutdated();
    return readdirSync(out, { recursive: true })
      .filter((name) => /^\w.*\./.test(name))
      .sort();
  };
  await leave("report", "repro/a.i", "report.txt");
  const both = ["cure.patch", "report.md", "repro/a.i", "repro/reduced-a.i"];
  expect(await leave("bisection", "repro/a.i", "cure.patch")).toEqual(both);
  expect(await leave("report", undefined)).toEqual(both);
  expect(read(out, "repro/a.i")).toBe("report");
  expect(await leave("report", "repro/b.i")).toEqual(both.with(2, "repro/b.i"));
});

test.each([
  ["sh", "../cc.sh", "a.c", "-o", "a.s"],
  ["sh", "../cc.sh", "a.c", "-o", "../b.s"],
  ["sh", "-c", "sh ../cc.sh a.c -o a.s | cat"],
  ["sh", "-c", "sh ../cc.sh a.c -o ../b.s && cmp a.c ../b.s"],
  ["sh", "-c", "sh ../cc.sh a.c -o TOP/b.s && cmp a.c TOP/b.s"],
  ["sh", "-c", "cd .. && sh cc.sh work/a.c -o b.s && cmp work/a.c b.s"],
  ["sh", "-c", "cd TOP; sh cc.sh work/a.c -o b.s | cat"],
  ["sh", "-c", "cat a.c | cat >a.s"],
  ["sh", "-c", "echo a.z | tee $(echo a).s"],
  ["sh", "-c", "OUT=../b.s; sh ../cc.sh a.c -o $OUT | cat"],
])("the output that a script's own words name is spared: %s %s %s", async (...words) => {
  const outputs = ["work/a.s", "b.s"];
  const top = scratch({ ...mine(outputs), "work/a.c": "int a;\n", "cc.sh": 'cat "$1" >"$3"\n' });
  const command = words.map((word) => word.replaceAll("TOP", top));
  const { json } = await crashbisectJson(["classify", "--", ...command], { cwd: join(top, "work") });
  expect(json.kind).toBe("pass");
  expect(contents(top, outputs)).toEqual(mine(outputs));
});
