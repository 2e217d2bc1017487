/** A reproducer as plain data: launchers are dropped and response files expanded. It runs without a shell. */
export interface Command {
  /** As the user typed it, such as `clang++-19` or `/opt/rocm/llvm/bin/amdclang++`. */
  program: string;
  args: string[];
  /** The absolute folder that it runs in. */
  cwd: string;
  /** Variables set on top of our own environment, from `VAR=x` prefixes. */
  env: Record<string, string>;
}
