import { fileURLToPath } from "node:url";
import { History } from "./history.js";
import { seededRandom, shuffled } from "./random.js";
import { readTemplates, render } from "./template.js";

/**
 * The history of a made-up project. A scenario writes the few commits that its story turns on, and fills the
 * time between them with `work`.
 *
 * A change is `{ subject, feature }`, which switches a feature of the templates on, or `{ subject, path, text }`,
 * which adds text to the end of a file.
 */
export class Project extends History {
  #features;
  #added = new Map();
  #templates;
  #backlog;

  /** `tree` is the URL of the templates. `backlog` holds everyday changes that work in any order. */
  constructor({ name, tree, backlog, features = [], seed }) {
    super(name);
    this.#features = new Set(features);
    this.#templates = readTemplates(fileURLToPath(tree));
    this.#backlog = shuffled(backlog, seededRandom(seed));
    const files = [...this.#templates.keys()].map((path) => [path, this.#text(path)]);
    this.commit(`Import ${name}`, Object.fromEntries(files.filter(([, text]) => text !== null)));
  }

  enable(feature, subject) {
    const before = new Map([...this.#templates.keys()].map((path) => [path, this.#text(path)]));
    this.#features.add(feature);
    const changed = [...before.keys()]
      .map((path) => [path, this.#text(path)])
      .filter(([path, text]) => text !== before.get(path));
    if (changed.length === 0) throw new Error(`The feature ${feature} changes no file`);
    return this.commit(subject, Object.fromEntries(changed));
  }

  /** Commits the next `count` changes of the backlog, or all of them. */
  work(count = this.#backlog.length) {
    if (count > this.#backlog.length) throw new Error(`The backlog has fewer than ${count} changes left`);
    for (const { subject, feature, path, text } of this.#backlog.splice(0, count)) {
      if (feature) this.enable(feature, subject);
      else {
        this.#added.set(path, (this.#added.get(path) ?? "") + text);
        this.commit(subject, { [path]: this.#text(path) });
      }
    }
  }

  #text(path) {
    const base = render(this.#templates.get(path) ?? [], this.#features);
    return this.#added.has(path) ? (base ?? "") + this.#added.get(path) : base;
  }
}

/** Backlog changes from `{ feature: subject }`. */
export const featureChanges = (subjects) =>
  Object.entries(subjects).map(([feature, subject]) => ({ feature, subject }));
