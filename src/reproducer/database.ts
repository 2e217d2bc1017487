import { resolve } from "node:path";
import { z } from "zod";
import { parseCommand } from "../command/parse.js";
import type { Command } from "../command/types.js";
import { InputError } from "../errors.js";

const entrySchema = z.object({
  directory: z.string(),
  file: z.string(),
  command: z.string().optional(),
  arguments: z.array(z.string()).optional(),
});

/** From the text of a compile_commands.json, or of one entry. */
export function fromDatabase(json: string, cwd: string, file?: string): Command {
  let entries: z.infer<typeof entrySchema>[];
  try {
    // An entry that was copied out of the middle of the list ends with a comma.
    entries = z.array(entrySchema).parse([JSON.parse(json.trim().replace(/,$/, ""))].flat());
  } catch {
    throw new InputError(
      "That is no entry of a compile_commands.json.",
      "It needs `directory`, `file`, and `command` or `arguments`.",
    );
  }
  const matching = entries.filter((entry) => {
    const path = resolve(cwd, entry.directory, entry.file);
    return file === undefined || path === resolve(cwd, file) || path.endsWith(`/${file}`);
  });
  const [entry] = matching;
  if (entry !== undefined && matching.length === 1)
    return parseCommand(entry.arguments ?? entry.command ?? "", resolve(cwd, entry.directory));
  throw new InputError(
    `The compilation database has ${matching.length} entries${file === undefined ? "" : ` for ${file}`}, and one is needed.`,
    "Name the source after it, as in `-- compile_commands.json src/a.cpp`, or paste the entry.",
  );
}
