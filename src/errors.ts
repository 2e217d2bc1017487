/** A mistake in what the user gave us. The command line prints it without a stack trace and exits 2. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(
    readonly problem: string,
    readonly cure?: string,
  ) {
    super(cure === undefined ? problem : `${problem}\n${cure}`);
  }
}
