import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseCommand } from "../../src/command/parse.js";
import { commandLine, quote } from "../../src/command/quote.js";
import { splitWords } from "../../src/command/words.js";
import { InputError } from "../../src/errors.js";

const parse = (text, variables = {}) => parseCommand(text, "/here", variables);
const CLEAN = { program: "clang++", args: ["-O2", "-DNAME=a b", "-c", "a.cpp"], cwd: "/here", env: {} };

describe("a pasted command", () => {
  test.each([
    ["as words", ["clang++", "-O2", "-DNAME=a b", "-c", "a.cpp"]],
    ["with a prompt", `$ clang++ -O2 -DNAME="a b" -c a.cpp`],
    ["with launchers", `ccache distcc clang++ -O2 '-DNAME=a b' -c a.cpp`],
    ["continued, with CRLF", `clang++ -O2 \\\r\n  -DNAME=a\\ b \\ \r\n  -c a.cpp\r\n`],
    ["wrapped by a mail program", `clang++ -O2 -DNAME="a b"\n-c a.cpp`],
    ["with typographic quotes and blanks", `clang++\u00a0-O2 -DNAME=\u201ca b\u201d -c a.cpp`],
    ["in a code fence", "```sh\nclang++ -O2 -DNAME='a b' -c a.cpp\n```\n"],
    ["in backticks", "`clang++ -O2 -DNAME='a b' -c a.cpp`"],
    ["from a crash dump", `0.\tProgram arguments: clang++ -O2 "-DNAME=a b" -c a.cpp`],
    ["with redirections", `clang++ -O2 -DNAME="a b" -c a.cpp 2>&1 | tee log # why`],
    ["as CMake links", `: && clang++ -O2 -DNAME="a b" -c a.cpp && :`],
  ])("%s", (_, input) => expect(parse(input)).toEqual(CLEAN));

  test("keeps its folder and variables", () => {
    expect(parse("(cd build && exec env - A=1 B='x y' cc -c a.c)")).toEqual({
      program: "cc",
      args: ["-c", "a.c"],
      cwd: "/here/build",
      env: { A: "1", B: "x y" },
    });
  });

  test("expands variables and the home folder, but not ours or quoted ones", () => {
    const { args } = parse(`cc $FLAGS "$ONE" ~/a.c '$ONE' -B$CRASHBISECT_PREFIX`, {
      FLAGS: "-g -O1",
      ONE: "x y",
      HOME: "/h",
    });
    expect(args).toEqual(["-g", "-O1", "x y", "/h/a.c", "$ONE", "-B$CRASHBISECT_PREFIX"]);
  });

  test("keeps the backslashes of Windows", () => {
    const text = String.raw`cmd.exe /C "cd /D D:\out && "C:\Program Files\clang.exe" -DV=\"1\" -ID:\inc\ -c a.c"`;
    const { program, args, cwd } = parse(text);
    expect([program, cwd, ...args]).toEqual([
      String.raw`C:\Program Files\clang.exe`,
      "D:\\out",
      '-DV="1"',
      "-ID:\\inc\\",
      "-c",
      "a.c",
    ]);
  });

  test.each([
    ["cc -c 'a.c", /never closed/],
    ["cc -c a.c && ./a.out", /several programs/],
    ["cc $UNSET a.c", /\$UNSET, which is not set/],
    ["cc $(pkg-config --cflags x) a.c", /without a shell/],
    ["cc \u2013O2 a.c", /typographic dash/],
    ["  ", /no command/],
  ])("%s is refused", (text, message) => expect(() => parse(text)).toThrow(message));

  test("a command past the limit is refused", () =>
    expect(() => parse(`cc ${"x".repeat(5 << 20)}`)).toThrow(/4 MiB/));
});

test("a response file has no comments or operators", () => {
  expect(splitWords(`-DA="x y"\r\n-DB=#1;2 'a b.c'\n`)).toEqual(["-DA=x y", "-DB=#1;2", "a b.c"]);
});

const shellish = fc.string({ unit: fc.constantFrom(..."ab =-/\\'\"$`(){}&|;<>#~*\n\t\u00e9") });

test("what we quote, we read back", () => {
  const words = fc.array(shellish.filter((word) => !/\\[ \t]*\n/.test(word)));
  fc.assert(
    fc.property(
      words,
      shellish.filter((word) => !/\n/.test(word)),
      (args, value) => {
        const command = { program: "cc", args, cwd: "/here", env: { A: value } };
        expect(parse(commandLine(command))).toEqual(command);
      },
    ),
  );
  expect(quote(["it's", ""])).toBe(`'it'\\''s' ''`);
});

test("any text gives a command or a clear error", () => {
  fc.assert(
    fc.property(fc.oneof(shellish, fc.string({ unit: "binary" })), (text) => {
      try {
        expect(parse(text).program).not.toBe("");
        splitWords(text);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { numRuns: 2000 },
  );
});
