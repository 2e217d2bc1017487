// For the outputs that no option of ours can send elsewhere. The compiler runs in a mirror of its folder, where each
// file that it might write is a copy. It then does not matter whether it reads that file or writes it.
import { readdirSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { mapOptionValues, onlyReads } from "../command/named-paths.js";
import { argsOf, sourcesOf, toUnits, type Unit, withValue } from "../command/units.js";
import { isCompilerOutput, isHeaderFile, isSourceFile } from "../compilers/file-types.js";
import type { Command } from "../model/command.js";
import { statOf, within } from "../system/files.js";
import type { Mirror } from "./mirror.js";

/** Files whose names come from inside the source, or from nowhere: modules, graphs and reports. */
const NAMED_BY_COMPILER = /\.(?:s?mod|gcm|dot|sarif|ads)$/;
/** A copy of a header would be a second file to `#pragma once`. */
const INCLUDED = /\.(?:inl|[it]pp|[it]xx|tcc|inc|def|cuh|h\+\+)$/;
/** Of a compiler that we do not know, any file may be an output. So many small ones are copied in each folder. */
const UNKNOWN = { files: 200, bytes: 256 << 10 };
/** A path that leads out of the working folder, alone or at the end of an option. */
const OUTER_PATH = /^(|--?[\w-]+:?|\w+=)((?:\.\.)?\/.+)$/;
const OUTPUT_NAME = /OUT|DEST|LOG|DUMP|TARGET/i;
const LARGEST_TRANSLATION = 16 << 20;

export interface StandInRequest {
  /** It writes into the folder that it runs in, whatever its options say. */
  litters: boolean;
  /** We do not know its options, so any argument from this one on may be an output. */
  unknownFrom?: number;
  /** Only its name says that it takes GCC's options, as with `tcc`. It may have others of its own. */
  hasOtherOptions?: boolean;
  /** A wrapper may set the working folder itself, and relative paths then miss the mirror. */
  needsAbsolutePaths: boolean;
  /** Holds the outputs that are redirected already. */
  scratch: string;
}

const stemOf = (path: string): string => basename(path).replace(/(?<=.)\.[^.]*$/, "");
const isOnlyRead = (path: string): boolean =>
  (isSourceFile(path) && !isCompilerOutput(path)) || INCLUDED.test(path);

const isUnknownInput = ({ role, value = "" }: Unit): boolean =>
  role === "input" && /\.[a-z]+$/i.test(value) && !isHeaderFile(value) && !isCompilerOutput(value);

/** Compilers name what they write after an input or an output: `a.su`, `a.c.005t.original`, `a-b.dwo`, `liba.rlib`. */
function isNamedAfter(name: string, stems: Set<string>): boolean {
  const starts = [...name.matchAll(/[._-]|$/g)].map(({ index }) => name.slice(0, index));
  return starts.some((start) => stems.has(start) || stems.has(start.replace(/^lib/, "")));
}

class StandIn {
  readonly folders = new Set<string>();
  private readonly stems = new Set(["a"]);

  constructor(
    private readonly cwd: string,
    private readonly mirror: Mirror,
    private readonly request: StandInRequest,
  ) {}

  /** The path without links among its folders. Undefined for text that leads to no place where a file could be. */
  private locate(text: string): string | undefined {
    // `resolve` would take `link/..` for the folder that it started in.
    const path = isAbsolute(text) ? text : `${this.cwd}/${text}`;
    const stats = statOf(path);
    if (stats?.isDirectory()) return realpathSync.native(path);
    const isFile = stats?.isFile() ?? (/\/|\.[a-z]+$/.test(text) && statOf(dirname(path))?.isDirectory());
    return isFile ? join(realpathSync.native(dirname(path)), basename(path)) : undefined;
  }

  /** Makes it safe to write to the path and beside it, and returns what the command must say for it. */
  guard(text: string, { isRead = false } = {}): string {
    const { scratch, needsAbsolutePaths, unknownFrom, hasOtherOptions } = this.request;
    const path = within(scratch, resolve(this.cwd, text)) === null ? this.locate(text) : undefined;
    if (path === undefined || /^\/(?:dev|proc)\/(?!shm)/.test(path)) return text;
    const isFolder = statOf(path)?.isDirectory() === true;
    const folder = isFolder ? path : dirname(path);
    this.folders.add(folder);
    // A compiler that we do not know may write files of any name there, at any depth. A folder such as /tmp or the
    // user's home is too large to copy for the sake of one file in it.
    const isShared = [this.cwd, scratch].some((inner) => within(folder, inner) !== null);
    if (isFolder ? unknownFrom !== undefined || hasOtherOptions : unknownFrom === 0 && !isRead && !isShared)
      this.mirror.copyTree(folder);
    if (!isFolder) this.stems.add(stemOf(path));
    if (!isFolder && !isRead) this.mirror.copy(path);
    // Text that only happens to be the name of a file, as in `-march=native`, must stay as it is.
    const isDirect = text.replace(/^\.(?:\/|$)|\/$/g, "") === relative(this.cwd, path);
    if (isDirect && !(needsAbsolutePaths && /[./]/.test(text))) return text;
    return this.mirror.pathOf(path) + (text.endsWith("/") ? "/" : "");
  }

  /** Opens the folders that may be written to, and copies the files there that may be overwritten. */
  fill(sources: string[]): void {
    for (const source of sources) this.stems.add(stemOf(source));
    // A source such as `a.i` can be huge, and no compiler writes over its input.
    const inputs = new Set(sources.map((source) => this.locate(source)));
    // A compiler or a language that we do not know may be a translator's, which makes `a.c` and `a.h` of `a.y`.
    const isUnknown = this.request.unknownFrom === 0;
    const mayTranslate = isUnknown || !sources.some(isSourceFile);
    for (const folder of this.folders) {
      this.mirror.open(folder);
      let spare = this.request.unknownFrom === undefined ? 0 : UNKNOWN.files;
      for (const name of readdirSync(this.mirror.pathOf(folder))) {
        const path = join(folder, name);
        // GCC keeps the modules of C++ there.
        if (/\/gcm\.cache(?:\/|$)/.test(path) && statOf(path)?.isDirectory()) this.folders.add(path);
        const mayBeTranslation =
          mayTranslate && isNamedAfter(name, this.stems) && (statOf(path)?.size ?? 0) <= LARGEST_TRANSLATION;
        // A compiler that resolves the link to its input would write beside the user's file.
        if (inputs.has(path) && this.request.hasOtherOptions && (statOf(path)?.size ?? 0) <= UNKNOWN.bytes)
          this.mirror.copy(path);
        if (((isOnlyRead(name) && !isUnknown) || inputs.has(path)) && !mayBeTranslation) continue;
        if (NAMED_BY_COMPILER.test(name) || isNamedAfter(name, this.stems)) this.mirror.copy(path);
        else if (spare-- > 0 && (statOf(path)?.size ?? 0) <= UNKNOWN.bytes) this.mirror.copy(path);
      }
    }
  }
}

/** The command in its stand-in folder. It stays as it is if nothing of it can write outside the scratch folder. */
export function inStandInFolder(command: Command, mirror: Mirror, request: StandInRequest): Command {
  // Inside a chroot, the command may have a folder that we lack.
  if (!statOf(command.cwd)?.isDirectory()) return command;
  const cwd = realpathSync.native(command.cwd);
  const standIn = new StandIn(cwd, mirror, request);
  const { litters, unknownFrom, hasOtherOptions } = request;
  const isFolder = (path: string): boolean => statOf(resolve(cwd, path))?.isDirectory() === true;
  const namesHeaderLanguage = command.args.some((word) => /^(?:-x)?[\w+-]+-header$/.test(word));
  const guardFile = (unit: Unit, at: number, all: Unit[]): Unit => {
    const { role, value } = unit;
    if (value === undefined) return unit;
    // A header is precompiled into the folder that it is in.
    const isGuarded =
      unknownFrom === undefined
        ? (role === "input" &&
            ((litters && (namesHeaderLanguage || isHeaderFile(value))) || isFolder(value))) ||
          (hasOtherOptions === true && isUnknownInput(unit) && !isSourceFile(value)) ||
          (all[at - 1]?.mayTakeNext === true && !isOnlyRead(value))
        : ["input", "output", "dependencies"].includes(role);
    // After an option that we do not know, a header may be the output, as in `--defines ../gen/y.h`.
    const mayBeValue = all[at - 1]?.role === "option" && isHeaderFile(value);
    const isRead = role === "input" && isOnlyRead(value) && !mayBeValue;
    return isGuarded ? withValue(unit, standIn.guard(value, { isRead })) : unit;
  };
  const before = command.args.slice(0, unknownFrom ?? 0);
  const units = toUnits({ ...command, args: command.args.slice(before.length) });
  // Another compiler's options have other forms and meanings, as in `-of../a`, `--out:/tmp/a` and `-l ../a.lst`.
  const mayBeWritten = ({ role, name }: Unit, option: string, path: string): boolean => {
    // The path of `-ofbuild/a.s` is `build/a.s`, which stays in the mirror as it is.
    if (dirname(path) === "/" || role === "include" || (role === "input" && option === "")) return false;
    return isFolder(path) ? !onlyReads(option || name) : !/^--?i(?:nclude|macros)/.test(name);
  };
  const guardEnd = (unit: Unit): Unit => ({
    ...unit,
    words: unit.words.map((word) =>
      word.replace(OUTER_PATH, (whole, option: string, path: string) =>
        mayBeWritten(unit, option, path) ? option + standIn.guard(path) : whole,
      ),
    ),
  });
  const known = mapOptionValues(units, (text) => standIn.guard(text)).map(guardFile);
  const guarded = unknownFrom === 0 || hasOtherOptions ? known.map(guardEnd) : known;
  // A script, or a translator such as lex, may write files of any name, also into the folders below its own.
  const writesAnywhere = unknownFrom === 0 || (sourcesOf(units).length === 0 && units.some(isUnknownInput));
  const variables = Object.entries(command.env).map(([name, value]): [string, string] => {
    const mayNameOutput = unknownFrom === 0 && !name.startsWith("CRASHBISECT_") && OUTPUT_NAME.test(name);
    return [name, mayNameOutput ? standIn.guard(value) : value];
  });
  if (!litters && !writesAnywhere && standIn.folders.size === 0) return command;
  standIn.folders.add(cwd);
  standIn.fill(sourcesOf(units));
  if (writesAnywhere) mirror.copyTree(cwd);
  return {
    ...command,
    env: Object.fromEntries(variables),
    cwd: mirror.pathOf(cwd),
    args: [...before, ...argsOf(guarded)],
  };
}
