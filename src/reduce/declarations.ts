const NO_CODE = /\/\/.*|\/\*.*?\*\/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'/g;

/** C or C++ text, cut between its top-level declarations and directives. A wrong cut only wastes a compile. */
export function topLevelPieces(text: string): string[] {
  const pieces = [""];
  let depth = 0;
  for (const line of text.split(/(?<=\n)/)) {
    const code = line.length > 10_000 ? line : line.replace(NO_CODE, "").trim();
    const opens = code.split("{").length + Number(/^#\s*if/.test(code));
    const closes = code.split("}").length + Number(/^#\s*endif/.test(code));
    depth = Math.max(0, depth + opens - closes);
    pieces.push(`${pieces.pop()}${line}`);
    if (depth === 0 && /^#|[;}]$/.test(code) && !code.endsWith("\\")) pieces.push("");
  }
  return pieces.filter((piece) => piece !== "");
}
