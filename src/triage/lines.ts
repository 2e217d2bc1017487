import { detach, LIMITS } from "./limits.js";

/** What stands for the middle of a line that was too long. A command that holds it is incomplete. */
export const CUT = " \u2026[cut]\u2026 ";
const TAIL = 4096;

/** Cuts streamed text into lines. A lone carriage return, which redraws a terminal's line, ends one too. */
export class LineSplitter {
  private partial = "";
  private number = 1;
  private afterReturn = false;

  constructor(private readonly onLine: (line: string, number: number) => void) {}

  write(text: string): void {
    const breaks = /[\r\n]/g;
    let start = 0;
    while (breaks.test(text)) {
      const end = breaks.lastIndex - 1;
      this.append(text.slice(start, end));
      start = end + 1;
      if (text[end] === "\n") this.endLine();
      else if (this.partial !== "") this.emit(true);
    }
    this.append(text.slice(start));
  }

  end(): void {
    if (this.partial !== "") this.endLine();
  }

  private endLine(): void {
    if (this.partial !== "" || !this.afterReturn) this.emit(false);
    this.afterReturn = false;
    this.number++;
  }

  private emit(atReturn: boolean): void {
    const line = this.partial;
    this.partial = "";
    this.afterReturn = atReturn;
    this.onLine(line.length > LIMITS.line ? shorten(line) : line, this.number);
  }

  private append(text: string): void {
    this.partial += text;
    // Shortening only at twice the limit keeps the copying linear in the line's length.
    if (this.partial.length > 2 * LIMITS.line) this.partial = detach(shorten(this.partial));
  }
}

function shorten(line: string): string {
  return line.slice(0, LIMITS.line - TAIL) + CUT + line.slice(-TAIL);
}
