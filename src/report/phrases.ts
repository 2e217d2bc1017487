import type { Diagnosis } from "../crash/types.js";
import type { CommitInfo } from "../git/types.js";
import type { Ref } from "../investigation/result.js";
import { code, commit, type Phrase, quoted, say } from "./document.js";
import { clip, KIND_NAMES, shortId } from "./format.js";

export function commitPhrase(info: Pick<CommitInfo, "commit" | "subject">): Phrase {
  const id = commit(info.commit);
  return info.subject.trim() === "" ? [id] : say`${id} ${quoted(clip(info.subject, 160))}`;
}

export function byline({ author, date }: CommitInfo): Phrase {
  return say`${clip(author, 80)}, ${date.slice(0, 10)}`;
}

export function refName(ref: Ref): string {
  return ref.commit.startsWith(ref.name) ? shortId(ref.name) : clip(ref.name, 80);
}

export function refPhrase(ref: Ref): Phrase {
  const id = commit(ref.commit);
  return ref.commit.startsWith(ref.name) ? [id] : say`${code(refName(ref))} (${id})`;
}

export function crashPhrase({ kind, message }: Diagnosis): Phrase {
  const name = KIND_NAMES[kind];
  return ["", name].includes(message.toLowerCase()) ? [name] : say`${name}, ${quoted(clip(message, 200))}`;
}

/** A note or a reason. What it puts in backticks is code. */
export function prose(text: string): Phrase {
  return clip(text, 1500)
    .split(/(?<![^\s(])`([^`\n]+)`(?![^\s).,:;])/)
    .map((part, index) => (index % 2 === 1 ? code(part) : part));
}
