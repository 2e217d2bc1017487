// No list of the options that write a file can be whole: a driver passes options on to assemblers, linkers and
// plugins, and each release has new ones. So we list those that only read, and suspect every other of writing.
import { itemAt } from "../model/invariant.js";
import { type Unit, withValue } from "./units.js";

/** Without their dashes. What follows them is read, or is no path here at all, such as a library's run-time name. */
const ONLY_READS = [
  String.raw`[BFLTehlpuxz]|FI|include.*|imacros|i(?:sysroot|framework.*|prefix|with.*|vfsoverlay)|sysroot|sdk`,
  String.raw`specs|config|wrapper|ccbin|resource-dir|gcc-(?:toolchain|install-dir)|fuse-ld|extern|primary-file`,
  String.raw`(?:cuda|rocm|hip|ld|ptxas|\w+-device-lib|fprebuilt-module|fintrinsic-modules)-path`,
  String.raw`f?(?:pass-)?plugin|load(?:-pass-plugin)?|fmodule-(?:map-)?file|mlink-.*|.*(?:ignore|black|allow)list`,
  String.raw`fprofile-(?:\w+-)?(?:use|generate|dir|list|path)|fauto-profile|fthinlto-index`,
  String.raw`(?:version-)?script|dynamic-(?:list|linker)|rpath(?:-link)?|soname|install_name`,
  String.raw`(?:no-)?(?:whole-archive|as-needed)|(?:start|end)-group`,
  String.raw`main-file-name|.*prefix-map|remap-path-prefix|.*compilation-dir|dwarf-debug-flags|frandom-seed`,
];
const READER = new RegExp(`^[-/]{1,2}(?:${ONLY_READS.join("|")})$`);
export const onlyReads = (option: string): boolean => READER.test(option);
const FORWARDER = /^-(?:X\w+|W[alp]|mllvm)$/;

/**
 * Passes each part of an option that could be a path that gets written through `change`. Those are `a.lst` in
 * `-Wa,-adhln=a.lst` and `a.map` in `-Xlinker -Map -Xlinker a.map`, but also `c11` in `-std=c11`.
 */
export function mapOptionValues(units: Unit[], change: (text: string) => string): Unit[] {
  // The option that a part belongs to can be in a word before, as with `-Xlinker`.
  let owner = "";
  const changePart = (part: string): string => {
    if (part.startsWith("-") && !FORWARDER.test(part)) owner = part;
    return part.startsWith("-") || READER.test(owner) ? part : change(part);
  };
  const changeParts = (text: string): string => text.replace(/[^,=]+/g, changePart);
  return units.map((unit) => {
    const { role, name, value, words } = unit;
    const forwards = FORWARDER.test(name.split(",", 1).join(""));
    if (!forwards) owner = name.replace(/=$/, "");
    if (role !== "option") return unit;
    if (forwards && words.length > 1) {
      const changed = words.map(changeParts);
      return { ...unit, words: changed, value: value && changed.at(-1) };
    }
    if (value !== undefined) return withValue(unit, changeParts(value));
    const last = itemAt(words, words.length - 1);
    return last.startsWith("-") ? { ...unit, words: [...words.slice(0, -1), changeParts(last)] } : unit;
  });
}
