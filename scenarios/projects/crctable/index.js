import { Project } from "../../lib/project.js";

const backlog = Array.from({ length: 28 }, (_, at) => at + 4).map((width) => ({
  subject: `Add the parity polynomial of width ${width}`,
  path: "include/polynomials.inc",
  text: `constexpr std::uint32_t kParity${width} = 1u << ${width - 1};\n`,
}));

/** A header library that computes its tables while it is compiled, with 28 everyday commits to come. */
export const crctable = (seed) =>
  new Project({ name: "crctable", tree: new URL("tree", import.meta.url), backlog, seed });
