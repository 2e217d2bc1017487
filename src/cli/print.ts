/** Writes a command's answer to standard output: one JSON document under `--json`, else the text. */
export function print(json: boolean | undefined, document: object, text: () => string): void {
  const output = json ? JSON.stringify({ schemaVersion: 1, ...document }, null, 2) : text().trimEnd();
  process.stdout.write(`${output}\n`);
}
