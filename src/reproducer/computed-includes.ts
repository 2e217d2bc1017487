// `#include MACRO`, whose file only the preprocessor knows. What the macro stands for is nearly always spelled out in a
// `#define`, in the `#include` or in the command, so each file name in those places is taken for a header.
import { dirname } from "node:path";

/** The names of the files that a file may read. */
export type NamesIn = (path: string, text: string) => string[];

const COMPUTED_INCLUDE =
  /^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*(?:include|include_next|import|embed)[ \t]+[A-Za-z_]/m;
const FILE_NAME = /(?<![\w./+-])[\w./+-]{1,300}\.[A-Za-z+]{1,5}\b/g;
const MAY_NAME_FILE = /^[ \t]*#[ \t]*(?:define\b|include[ \t]+\w).*/gm;

/** `follow` lists the files that a command reads. `folders` are those of the files that include by a macro. */
export function withComputedIncludes(
  args: string[],
  namesIn: NamesIn,
  follow: (namesIn: NamesIn) => string[],
): { files: string[]; folders: string[] } {
  const inMacros = new Set(args.flatMap((word) => (word.includes("=") ? (word.match(FILE_NAME) ?? []) : [])));
  const folders = new Set<string>();
  const withMacros: NamesIn = (path, text) => {
    for (const line of text.match(MAY_NAME_FILE) ?? [])
      for (const name of line.match(FILE_NAME) ?? []) inMacros.add(name);
    if (!COMPUTED_INCLUDE.test(text)) return namesIn(path, text);
    folders.add(dirname(path));
    return [...namesIn(path, text), ...inMacros];
  };
  // A macro may be defined in a file that is read after the one that uses it, so the files are read once more.
  const once = follow(withMacros);
  return { files: folders.size > 0 ? follow(withMacros) : once, folders: [...folders] };
}
