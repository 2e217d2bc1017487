import { resolve } from "node:path";
import { parseCommand } from "../command/parse.js";
import { commandLine } from "../command/quote.js";
import { identifyTool } from "../command/tools.js";
import type { Command } from "../command/types.js";
import { diagnosisOf } from "../crash/same-crash.js";
import type { Diagnosis } from "../crash/types.js";
import { InputError } from "../errors.js";
import { oneLine } from "../report/escape.js";
import { clip } from "../report/format.js";
import type { Settings } from "../settings/types.js";
import { differentCrashes } from "../triage/groups.js";
import type { Failure } from "../triage/types.js";
import { finishCommand, loadCommand } from "./load.js";

/** A log is untrusted, and these would make the loader or a shell run code of its choice. */
const UNSAFE_VARIABLE = /^(LD_|DYLD_|BASH_ENV$|ENV$|PATH$|PWD$)/;

function choose(failures: Failure[], { fromLog, crash, expect, match }: Settings): Failure {
  const choices =
    expect === undefined && match === undefined
      ? differentCrashes(failures)
      : failures.filter(({ kind }) => kind === (expect ?? kind));
  const listing = choices
    .slice(0, 20)
    .map(({ kind, source, message }, at) =>
      oneLine(`  --crash ${at + 1}  ${kind} on ${source ?? "an unnamed file"}: ${clip(message, 100)}`),
    );
  const chosen = choices[(crash ?? 1) - 1];
  if (choices.length === 0) {
    const [other] = failures;
    throw new InputError(
      `${fromLog} holds no ${expect ?? "compiler crash"}.`,
      other && `It holds a ${other.kind}: add --expect ${other.kind} to hunt that.`,
    );
  }
  if (chosen === undefined || (crash === undefined && choices.length > 1)) {
    throw new InputError(
      `${fromLog} holds ${choices.length} different ${choices.length === 1 ? "crash" : "crashes"}. Which one?`,
      listing.join("\n"),
    );
  }
  return chosen;
}

/** The command, from the command line or from `--from-log`, which also gives the crash to look for. */
export async function commandFrom(
  settings: Settings,
  notify: (text: string) => void,
): Promise<{ command: Command; expected?: Diagnosis }> {
  const { fromLog, cwd, hasCwd } = settings;
  if (fromLog === undefined) return { command: await loadCommand(settings.command, cwd) };
  const { triage } = await import("./logs.js");
  const failure = choose((await triage([fromLog])).failures, settings);
  if (failure.command === null) {
    throw new InputError(
      `${fromLog} does not show the whole command that failed at line ${failure.line}.`,
      "Build again with `ninja -v` or `make V=1 VERBOSE=1`, or give the command after --.",
    );
  }
  const logged = parseCommand(failure.command, hasCwd ? cwd : resolve(cwd, failure.folder ?? "."));
  const command = {
    ...logged,
    env: Object.fromEntries(Object.entries(logged.env).filter(([name]) => !UNSAFE_VARIABLE.test(name))),
  };
  notify(`From line ${failure.line} of the log, in ${command.cwd}:\n  ${commandLine(command)}`);
  if (identifyTool(command.program).family === null) {
    throw new InputError(
      `${command.program} is no compiler, and nothing else is run from a log.`,
      "If you trust that command, give it after --.",
    );
  }
  return {
    command: finishCommand(command),
    expected: settings.match === undefined ? diagnosisOf(failure) : undefined,
  };
}
