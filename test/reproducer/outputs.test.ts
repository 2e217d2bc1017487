import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parseCommand } from "../../src/command/parse.js";
import { runOn } from "../../src/reproducer/on-toolchain.js";
import { scratch, testWith } from "../support/index.js";

const conditions = { timeoutMs: 60_000, memoryBytes: 2 ** 31 };
const SOURCES = { "a.c": "int main(void) { return 0; }\n", "b.c": "int b;\n" };
const precious = (names) => Object.fromEntries(names.split(" ").map((name) => [name, "precious\n"]));

function contents(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), "latin1")]));
}

/** Each command must pass, and must neither change nor add a file. */
async function expectNoTrace(home, lines, toolchain = {}) {
  const before = contents(home);
  for (const line of lines) {
    const command = parseCommand(line, home);
    const { run, output } = await runOn(toolchain, { command, conditions, ownPaths: [] });
    expect(run.kind, `${line}\n${output}`).toBe("pass");
    expect(contents(home), line).toEqual(before);
  }
}

testWith("gcc")("no option of GCC or its tools writes over a file", async () => {
  const home = scratch({
    ...SOURCES,
    ...precious("a.o a.s a.su a.out list.txt sub/x sub/c.d sub/h.h.gch"),
    "sub/my c.o": "precious\n",
    "sub/h.h": "",
    "sub/vector": "",
    "sub/map": "",
    "wrap.sh": 'exec gcc "$@"\n',
  });
  symlinkSync("sub/x", join(home, "link"));
  await expectNoTrace(home, [
    "gcc -c a.c -Wa,-adhln=list.txt --output a.o",
    `gcc -c a.c -Xassembler -al=${home}/sub/x`,
    "gcc -c a.c -Wa,-al=sub/../list.txt,--MD,new.d",
    "gcc -c a.c -ftest-coverage -fprofile-note=link",
    "gcc -S a.c b.c -fstack-usage",
    "gcc a.c b.c -Xlinker -Map -Xlinker sub/x",
    "gcc a.c -Wl,-o,list.txt",
    `gcc -c ${home}/sub/h.h b.c`,
    "DEPENDENCIES_OUTPUT=list.txt gcc -c a.c",
    "gcc -c a.c -Wp,-DX=2,-MD,sub/x",
    "gcc -x c-header sub/vector sub/map",
    "sh wrap.sh b.c -nostdlib -Wl,-e0,-Map=sub/x,--gc-sections",
    `sh -c 'gcc -MD -c b.c -o ${home}/sub/c.o | cat'`,
    `sh -c 'gcc -c b.c -o "sub/my c.o" | cat'`,
    "sh -c 'ulimit -s 4096; gcc -fstack-usage -MD -MF sub/x -c a.c -o a.o'",
    "timeout 60 gcc -S a.c -o /dev/stdout",
  ]);
});

testWith("clang-19")("nor does one of clang", async () => {
  await expectNoTrace(scratch({ ...SOURCES, ...precious("a.json a.stats a.gcno timing") }), [
    "clang-19 -c a.c b.c -ftime-trace --coverage",
    "clang-19 -c a.c -o a.o -save-stats",
    "clang-19 -c a.c -O1 -ftime-report -mllvm -info-output-file=timing",
  ]);
});

testWith("gfortran")("Fortran's modules are read, and not written", async () => {
  const home = scratch({
    "u.f90": "module u\nend module\n",
    "m.f90": "module m\nuse u\nend module\n",
    ...precious("m.mod mods/m.mod"),
  });
  await execa("gfortran", ["-c", "u.f90"], { cwd: home });
  await expectNoTrace(home, [
    "gfortran -c m.f90 -o m.o",
    "gfortran -Jmods -c m.f90",
    `gfortran -J ${home}/mods -c m.f90`,
  ]);
});

testWith("gcc")("a command finds all that it finds in a shell", async () => {
  const home = scratch({
    ...SOURCES,
    "inc/h.h": "",
    "sub/c.c": '#include "../inc/h.h"\n',
    "obj/c99": "",
    flags: "",
  });
  for (const folder of ["", "=profiles"]) {
    const train = `gcc -O2 -fprofile-generate${folder} -c a.c -o obj/a.o && gcc -fprofile-generate obj/a.o && ./a.out`;
    await execa("sh", ["-c", train], { cwd: home });
  }
  await expectNoTrace(home, [
    "cd sub && gcc -fsyntax-only c.c",
    "cd obj && gcc -std=c99 -c ../a.c",
    "gcc -O2 -fprofile-use -Werror=missing-profile -c a.c -o obj/a.o",
    "gcc -O2 -fprofile-use=profiles -Werror=missing-profile -c a.c -o obj/a.o",
  ]);
});

test("a built compiler of any name, or one behind any wrapper, writes over nothing", async () => {
  const writer = '#!/bin/sh\nfor last; do :; done; cat a.c > "$last" && echo > report.txt\n';
  const prefix = scratch({ "bin/zap": writer, "bin/gcc": writer });
  const home = scratch({
    ...SOURCES,
    ...precious("out/a.s report.txt"),
    "wrap.sh": '#!/bin/sh\nexec "$@"\n',
  });
  const lines = ["zap a.c out/a.s", `zap a.c --into ${home}/out/a.s`, "./wrap.sh gcc -S a.c -o out/a.s"];
  await expectNoTrace(home, lines, { prefix });
});

test("an unknown compiler writes over nothing in the depths of its output folder", async () => {
  const prefix = scratch({
    "bin/zap": '#!/bin/sh\nfor last; do :; done; echo made > "$last/pkg/Main.java"\n',
  });
  const home = scratch({ ...SOURCES, ...precious("gen/pkg/Main.java") });
  await expectNoTrace(home, ["zap a.c -o gen", `zap a.c --into ${home}/gen/`], { prefix });
});

test("an unknown compiler writes over nothing beside its output", async () => {
  const prefix = scratch({
    "bin/zap":
      '#!/bin/sh\nfor name in parser.c tokens.h include/ast.h; do echo made >"${3%/*}/$name"; done\n',
  });
  const home = scratch({ "src/a.y": "", ...precious("gen/parser.c gen/tokens.h gen/include/ast.h") });
  await expectNoTrace(home, ["cd src && zap a.y -o ../gen/parser.c"], { prefix });
});

test("an interpreted compiler that runs in the worktree writes over nothing outside it", async () => {
  const files = { "cc.sh": 'cat "$1" >"$3"\n', "a.c": "" };
  const [repo, worktree, home] = [scratch(files), scratch(files), scratch(precious("out.s"))];
  const lines = ["sh", "/bin/sh"].map((shell) => `cd ${repo} && ${shell} cc.sh a.c -o ${home}/out.s`);
  await expectNoTrace(home, lines, { library: { repo, worktree } });
});

test.each([
  ["zap a.z -o out.txt", "cat out.txt"],
  ["zap a.z", "cat a.s"],
  ["./compile.sh", "cat b.o"],
])("after %s has written nothing, `%s` does not find an older output", async (line, shell) => {
  const prefix = scratch({ "bin/zap": "#!/bin/sh\n" });
  const home = scratch({ ...precious("a.z out.txt a.s b.o"), "compile.sh": "#!/bin/sh\nzap a.z -o b.o\n" });
  const before = contents(home);
  const reproducer = { command: parseCommand(line, home), ownPaths: [] };
  const { run } = await runOn(
    { prefix },
    { ...reproducer, conditions: { ...conditions, reading: { shell } } },
  );
  expect(run.program).toMatchObject({ ending: "exit 1", output: expect.stringContaining("No such file") });
  expect(contents(home)).toEqual(before);
});

testWith("gcc")("a linker's option writes over nothing, however it gets its value", async () => {
  const home = scratch({ ...SOURCES, ...precious("a.map") });
  const forms = ["-Xlinker -Map -Xlinker a.map", "-Wl,-Map -Wl,a.map", "-Wl,-Map a.map"];
  await expectNoTrace(
    home,
    forms.map((form) => `gcc a.c ${form} -o prog`),
  );
});

testWith("gcc")("a linker writes over nothing, also through an option that we do not know", async () => {
  const home = scratch({ ...SOURCES, ...precious("b.map") });
  await execa("gcc", ["-c", "b.c"], { cwd: home });
  await expectNoTrace(home, ["ld -r -Map b.map -o all.o b.o", "ld -r --Ma b.map -o all.o b.o"]);
});

test("an unknown compiler writes over nothing in another folder, whatever form its option has", async () => {
  const prefix = scratch({ "bin/zap": '#!/bin/sh\nfor word; do :; done\necho new >"${word#-*[f:]}"\n' });
  const home = scratch(precious("src/a.z dist/a.bin"));
  const forms = ["-of../dist/a.bin", "--out:../dist/a.bin", "-l ../dist/a.bin", `-of${home}/dist/a.bin`];
  await expectNoTrace(
    home,
    forms.map((form) => `cd src && zap a.z ${form}`),
    { prefix },
  );
});

test.each(["zap", "mycc"])(
  "%s writes over nothing in an output folder that an option names",
  async (name) => {
    const writer = '#!/bin/sh\nfor word; do :; done\necho new >"$(echo "$word" | sed "s/^[^./]*//")/a.s"\n';
    const home = scratch(precious("src/a.c obj/a.s"));
    const forms = ["-FE../obj", "-d ../obj", `--outdir:${home}/obj`, `out=${home}/obj`];
    await expectNoTrace(
      home,
      forms.map((form) => `cd src && ${name} a.c -o a.o ${form}`),
      { prefix: scratch({ [`bin/${name}`]: writer }) },
    );
  },
);

test("a relative path that is joined to an unknown compiler's option stays as it is", async () => {
  const prefix = scratch({ "bin/zap": '#!/bin/sh\n[ "$*" = "-Isrc/lib -Xsrc/lib a.z" ]\n' });
  await expectNoTrace(scratch(precious("a.z src/lib/b.z")), ["zap -Isrc/lib -Xsrc/lib a.z"], { prefix });
});

test("a compiler that is known only by its name writes over nothing beside an input of another language", async () => {
  const prefix = scratch({ "bin/zcc": '#!/bin/sh\necho new >"${1%.z}.s"\n' });
  await expectNoTrace(scratch(precious("src/a.z src/a.s obj/x")), ["cd obj && zcc ../src/a.z"], { prefix });
});

test.each(["zap", "mycc"])("%s writes over no header in another folder", async (name) => {
  const prefix = scratch({
    [`bin/${name}`]:
      '#!/bin/sh\necho new >"${ZAP_OUT:-$(echo "$*" | grep -oE "(\\.\\.|/)[^ ]*/gen" | head -1)/y.h}"\n',
  });
  const home = scratch(precious("src/a.y gen/y.h"));
  const forms = ["-d ../gen", "--defines ../gen/y.h", "-H../gen/y.h"].map((form) => `${name} a.y ${form}`);
  await expectNoTrace(
    home,
    [...forms, `ZAP_OUT=../gen/y.h ${name} ../src/a.y`].map((line) => `cd src && ${line}`),
    { prefix },
  );
});

test("a compiler that writes beside the real path of its source writes over nothing", async () => {
  const writer = '#!/bin/sh\nsource=$(realpath "$1"); echo new >"${source%.c}.s"\n';
  const home = scratch({ ...precious("src/a.c src/a.s obj/x"), "cc.sh": writer });
  const lines = ["cd src && mycc a.c", "cd obj && sh ../cc.sh ../src/a.c"];
  await expectNoTrace(home, lines, { prefix: scratch({ "bin/mycc": writer }) });
});
