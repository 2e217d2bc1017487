import { quote } from "../command/quote.js";
import type { Result } from "../investigation/result.js";
import {
  type Block,
  code,
  type Document,
  joined,
  list,
  paragraph,
  type Phrase,
  say,
  type Section,
} from "./document.js";
import {
  candidateSection,
  crashSections,
  culpritSections,
  FRAMES_SHOWN,
  headline,
  stackLines,
} from "./finding.js";
import { clip, count, duration, size } from "./format.js";
import { architectureSection, commandBlock, reproduceSection, workaroundSection } from "./next-steps.js";
import { prose, refPhrase } from "./phrases.js";
import type { View } from "./view.js";

const NOTES_SHOWN = 4;

function notesSections({ notes, reduction }: Result): Section[] {
  const all = [...new Set([...notes, ...(reduction?.notes ?? [])])].map(prose);
  const later = all.slice(NOTES_SHOWN);
  const pointer = later.length > 0 ? [[`${count(later.length, "more note")} below, or in report.md`]] : [];
  return [
    { title: "Notes", blocks: list([...all.slice(0, NOTES_SHOWN), ...pointer]) },
    { title: "More notes", blocks: list(later, 12), folded: true },
  ];
}

function searchSection({ range, steps, builds, durationMs, versions }: Result): Section {
  const untestable = steps.filter(({ verdict }) => verdict === "untestable").length;
  const effort =
    `${count(steps.length, "step")}${untestable > 0 ? ` (${untestable} untestable)` : ""}, ` +
    `${count(builds, "build")}, ${duration(durationMs)}`;
  const good = joined(range.good.slice(0, 5).map(refPhrase));
  const compiler: Phrase = versions.compiler === null ? [] : say`${code(clip(versions.compiler, 200))} on `;
  return {
    title: "Search",
    blocks: list([
      say`${count(range.commits, "commit")} between good ${good} and bad ${refPhrase(range.bad)}: ${effort}.`,
      say`${compiler}${versions.host}; crashbisect ${versions.crashbisect}, git ${versions.git}.`,
    ]),
  };
}

function stackSection({ crash }: Result): Section {
  const frames = crash?.frames ?? [];
  const text = stackLines(frames.slice(0, 40)).join("\n");
  return {
    title: "Backtrace",
    blocks: frames.length > FRAMES_SHOWN ? [{ type: "code", text }] : [],
    folded: true,
  };
}

function originalSection({ result, commands, workarounds }: View): Section {
  const isShown = commands.reducedSource === null && commands.crashing === commands.original;
  const blocks: Block[] = isShown
    ? []
    : [paragraph(say`In ${code(result.cwd)}:`), commandBlock(commands.original)];
  if (commands.reducedSource !== null && commands.crashing !== commands.original) {
    blocks.push(
      paragraph(["The flags that the crash needs on that source:"]),
      commandBlock(commands.crashing),
    );
  }
  for (const { change, command } of workarounds.slice(0, 3)) {
    blocks.push(paragraph(say`It compiles if you ${prose(change)}:`), commandBlock(command));
  }
  return { title: "The original command", blocks, folded: true };
}

function replaySection({ result, commands }: View): Section {
  const { memoryBytes, timeoutMs } = result.limits;
  const blocks = [
    commandBlock(commands.replay),
    paragraph([`Each run of the command had ${size(memoryBytes)} of memory and ${duration(timeoutMs)}.`]),
  ];
  for (const { path, file, log } of result.bisectLogs.slice(0, 4)) {
    const place = path === "" ? ["the repository"] : say`the submodule ${code(path)}`;
    const verdicts = log.split("\n").filter((line) => !line.startsWith("#"));
    blocks.push(
      paragraph(
        say`To check the verdicts, run ${code(quote(["git", "bisect", "replay", file]))} in ${place}.`,
      ),
    );
    if (verdicts.length <= 40) blocks.push({ type: "code", text: verdicts.join("\n") });
  }
  return { title: "Replay the bisection, with its build options", blocks, folded: true };
}

/** The whole report, with what the reader needs most at the top. `output`: what the crashing compiler printed. */
export function outline(view: View, output = ""): Document {
  const { result } = view;
  const sections: Section[] = [
    ...culpritSections(result),
    candidateSection(result),
    ...crashSections(result),
    reproduceSection(view),
    workaroundSection(view),
    architectureSection(view),
    ...notesSections(result),
    searchSection(result),
    stackSection(result),
    {
      title: "Compiler output",
      blocks: output.trim() === "" ? [] : [{ type: "code", text: output }],
      folded: true,
    },
    originalSection(view),
    replaySection(view),
  ];
  return { ...headline(result), sections: sections.filter(({ blocks }) => blocks.length > 0) };
}
