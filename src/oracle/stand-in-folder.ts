import { mkdir, readdir, symlink } from "node:fs/promises";
import { extname, join, sep } from "node:path";
import type { Command } from "../command/types.js";

/** A link to one of these would let the compiler write through it. */
const PRODUCTS = new Set(
  ".o .obj .s .d .i .ii .bc .ll .out .exe .gch .pch .pcm .mod .dwo .gcno .ptx .rlib".split(" "),
);

/**
 * A folder under `scratch` from which every relative path, also one with `..`, reads as from the command's own.
 * What the compiler writes there stays there.
 */
export async function standInFolder({ cwd, args }: Command, scratch: string): Promise<string> {
  const parts = cwd.split(sep).filter(Boolean);
  const climbs = args.some((word) => word.includes(".."));
  let copy = join(scratch, "cwd");
  for (let depth = climbs ? 0 : parts.length; ; depth++) {
    const real = join(sep, ...parts.slice(0, depth));
    const next = parts[depth];
    await mkdir(copy);
    const isShown = (name: string): boolean =>
      next === undefined
        ? !PRODUCTS.has(extname(name)) || args.some((word) => word.endsWith(name))
        : name !== next;
    const names = (await readdir(real).catch(() => [])).filter(isShown);
    await Promise.all(names.map((name) => symlink(join(real, name), join(copy, name))));
    if (next === undefined) return copy;
    copy = join(copy, next);
  }
}
