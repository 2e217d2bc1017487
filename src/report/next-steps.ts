import { posix } from "node:path";
import { type Block, code, joined, list, paragraph, type Phrase, say, type Section } from "./document.js";
import { count, KIND_NAMES, size } from "./format.js";
import { prose, refName } from "./phrases.js";
import type { View } from "./view.js";

/** What a reader can do with the result: reproduce it, and get round it. */

const LONGEST_COMMAND = 6000;
const LONGEST_SOURCE = { lines: 30, characters: 4000 };

/** A command is shown whole or not at all, since half of one still runs. */
export function commandBlock(line: string): Block {
  return line.length <= LONGEST_COMMAND
    ? { type: "code", text: line, language: "sh" }
    : paragraph(["The command is too long to show here. It is in report.json."]);
}

function languageOf(file: string): string {
  const extension = posix.extname(file);
  if (extension === ".ll") return "llvm";
  if ([".c", ".i"].includes(extension)) return "c";
  return [".cpp", ".cc", ".cxx", ".C", ".ii", ".cu", ".hip"].includes(extension) ? "cpp" : "text";
}

export function reproduceSection({ result, commands }: View): Section {
  const source = result.reduction?.source;
  if (source && commands.reducedSource !== null) {
    const { name, text, lines, linesBefore } = source;
    const from = lines < linesBefore ? `, reduced from ${linesBefore.toLocaleString("en-US")}` : "";
    const fits =
      text !== undefined && lines <= LONGEST_SOURCE.lines && text.length <= LONGEST_SOURCE.characters;
    return {
      title: "Reproduce",
      blocks: [
        paragraph(say`${code(`repro/${name}`)} needs no other file (${count(lines, "line")}${from}):`),
        ...(fits ? [{ type: "code", text, language: languageOf(name) } as const] : []),
        commandBlock(commands.reducedSource),
      ],
    };
  }
  const [before, after] = [result.command.length, result.reducedCommand.length];
  const reduced = after < before ? ` (reduced from ${before} words to ${after})` : "";
  return {
    title: result.status === "not-reproduced" || result.crash === null ? "Command" : "Reproduce",
    blocks: [paragraph(say`In ${code(result.cwd)}${reduced}:`), commandBlock(commands.crashing)],
  };
}

export function workaroundSection({ result, workarounds }: View): Section {
  const items: Phrase[] = [];
  if (result.patch !== null) {
    const ref = code(refName(result.range.bad));
    items.push(say`Apply ${code(result.patch)} to ${ref} with ${code("git apply")}. That was seen to work.`);
  }
  if (workarounds.length > 0) {
    const changes = joined(
      workarounds.slice(0, 8).map(({ change }) => prose(change)),
      "; or ",
    );
    items.push(say`Change the original command: ${changes}.`);
  }
  return { title: "Workarounds", blocks: list(items) };
}

export function architectureSection({ result }: View): Section {
  const rows = (result.reduction?.architectures ?? []).map(({ architecture, kind, peakMemoryBytes }) => [
    [code(architecture)],
    [KIND_NAMES[kind]],
    [size(peakMemoryBytes)],
  ]);
  return {
    title: "Each architecture alone",
    blocks: rows.length > 0 ? [{ type: "table", head: ["Architecture", "Result", "Peak memory"], rows }] : [],
    folded: rows.length > 6,
  };
}
