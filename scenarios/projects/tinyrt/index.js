import { Project } from "../../lib/project.js";

const backlog = Array.from({ length: 24 }, (_, line) => ({
  subject: `Add a default handler for interrupt ${line}`,
  path: "src/interrupts.inc",
  text: `__attribute__((weak)) void on_interrupt_${line}(void) {}\n`,
}));

/** A runtime for firmware, with 24 everyday commits to come. */
export const tinyrt = (seed) =>
  new Project({ name: "tinyrt", tree: new URL("tree", import.meta.url), backlog, seed });
