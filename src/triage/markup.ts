import { decodeHTMLStrict } from "entities/decode";
import stripAnsi from "strip-ansi";

/** Colour codes whose escape character was dropped, or made visible, on the way into a web page. */
const MANGLED_COLOUR =
  /(?:[\u241b\ufffd\u2190]|\^\[|\\(?:e|033|x1[bB]|u001[bB]))\[[\d;]{0,20}[mK]|\[\d[\d;]{0,20}m(?:\[K)?|\[m\[K/g;
const HTML_TAG =
  /<!-- ?-->|<\/?(?:pre|code|details|summary|font)\b[^<>]{0,200}>|<span [^<>]{0,200}>|<\/span>|<br ?\/?>/g;
/** Only what escaping produces: `&copy;` in a log is more likely C++ than HTML. */
const HTML_ESCAPE = /&(?:amp|lt|gt|quot|apos|nbsp|[lr]squo|#\d{1,6}|#x[\da-f]{1,5});/gi;
// eslint-disable-next-line no-control-regex
const INVISIBLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g;

const MAY_HAVE_MARKUP = /[^\t\x20-\x7e]|[&<]|\[[\d;]{0,20}[mK]/;

/** A line as the tool wrote it: without colours, HTML or characters that could steer a terminal. */
export function plainText(line: string): string {
  if (!MAY_HAVE_MARKUP.test(line)) return line.trimEnd();
  const unescaped = line.replace(HTML_TAG, "").replace(HTML_ESCAPE, (escape) => decodeHTMLStrict(escape));
  return visible(stripAnsi(unescaped).replace(MANGLED_COLOUR, "")).replaceAll("\u00a0", " ").trimEnd();
}

function visible(text: string): string {
  return text.replace(INVISIBLE, "").replaceAll("\n", " ");
}
