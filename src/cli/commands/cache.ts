import { Argument, type Command } from "commander";
import { InputError } from "../../errors.js";
import { addOptions, subcommand, typedOptions } from "../options.js";
import { print } from "../print.js";

const EXAMPLE = "crashbisect cache\ncrashbisect cache prune --cache-limit 20G";

async function act(command: Command): Promise<void> {
  const { json, failed, all, ...options } = typedOptions<{ failed?: boolean; all?: boolean }>(command);
  const [{ pruneCache, surveyCache }, { cacheText }, { resolveSettings }] = await Promise.all([
    import("../../build/prune.js"),
    import("../../report/summaries.js"),
    import("../../settings/resolve.js"),
  ]);
  const { cache, cacheLimitBytes } = resolveSettings(options);
  const [action = "list"] = command.args;
  if (action !== "prune" && (failed || all || options.cacheLimit))
    throw new InputError("--failed, --all and --cache-limit go with `cache prune`.");
  const pruning = { limitBytes: all ? -1 : cacheLimitBytes, failures: failed || all, workspaces: all };
  const removed = action === "prune" ? (await pruneCache(cache, pruning)).length : undefined;
  const survey = { ...(await surveyCache(cache)), removed };
  print(json, survey, () => cacheText(survey, action === "list"));
}

export function register(program: Command): void {
  const command = subcommand(
    program,
    "cache [list|size|prune] [options]",
    "List, size or prune the finished builds.",
    EXAMPLE,
  )
    .addArgument(new Argument("[action]", "what to do (default: list)").choices(["list", "size", "prune"]))
    .option("--failed", "when pruning, forget which commits did not build")
    .option("--all", "when pruning, remove all that is not in use, worktrees too")
    .action(() => act(command));
  addOptions(command, "Options:", ["cache", "cacheLimit"]);
}
