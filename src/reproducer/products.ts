import { statSync } from "node:fs";
import { isCompilerOutput } from "../compilers/file-types.js";
import { isFile } from "../system/files.js";
import { hasShebang } from "./script-files.js";

export const SCRIPT_NAME = /\.(?:sh|bash|py|pl|rb|[cm]?js)$/;

/** Whether a file looks as if a compiler has made it: it has an output's extension, or it is a program and no script. */
export function isProduct(path: string): boolean {
  if (!isFile(path)) return false;
  if (isCompilerOutput(path)) return true;
  return (statSync(path).mode & 0o111) !== 0 && !SCRIPT_NAME.test(path) && !hasShebang(path);
}
