// cvise starts several processes for each of its hundred passes, in each round. On a small file that is most of its
// time, so it is spared the passes that have nothing to do. A name that its release does not have is ignored.

const named = (pass: string, args: string): string[] => args.split(/\s+/).map((arg) => `${pass}::${arg}`);

/** These delete tokens with no regard for brackets, so most of their variants do not parse. `deleteTokens` does their work. */
export const TOKEN_PASSES = [
  ...Array.from({ length: 16 }, (_, at) => `ClexPass::rm-toks-${at + 1}`),
  "ClexPass::rm-tok-pattern-4",
];

/** These delete whole statements, which `deleteTokens` has tried if the file is small. */
export const LINE_PASSES = named("LinesPass", "0 1 2 3 4 6 8 10");

/** Each has passes that find nothing unless the text matches. */
const NEEDS: [RegExp, string[]][] = [
  [
    /\btemplate\b/,
    named(
      "ClangPass",
      `simplify-dependent-typedef replace-dependent-typedef instantiate-template-type-param-to-int
      instantiate-template-param template-arg-to-int template-non-type-arg-to-int reduce-class-template-param
      remove-trivial-base-template class-template-to-class remove-unresolved-base replace-dependent-name
      replace-class-with-base-template-spec simplify-recursive-template-instantiation vector-to-array`,
    ),
  ],
  [
    /:/,
    [
      ...named(
        "ClangPass",
        "merge-base-class remove-base-class replace-derived-class remove-ctor-initializer",
      ),
      ...named("TernaryPass", "b c"),
    ],
  ],
  [/</, named("BalancedPass", "angles angles-inside angles-only")],
  [/\bnamespace\b/, named("ClangPass", "remove-namespace")],
  [/\btry\b/, named("ClangPass", "remove-try-catch")],
  [/\bclass\b/, named("ClangPass", "class-to-struct")],
  [/\bunion\b/, named("ClangPass", "union-to-struct")],
  [/\benum\b/, ["ClangPass::remove-enum-member-value", "ClangBinarySearchPass::remove-unused-enum-member"]],
  [
    /\b(?:struct|class|union)\b/,
    named(
      "ClangPass",
      `remove-unused-field simplify-nested-class remove-unused-outer-class empty-struct-to-int simplify-struct
      member-to-global simplify-struct-union-decl`,
    ),
  ],
  [/\b(?:typedef|using)\b/, named("ClangPass", "replace-simple-typedef replace-one-level-typedef-type")],
  [
    /\[/,
    [
      ...named("BalancedPass", "square square-inside square-only"),
      ...named(
        "ClangPass",
        "reduce-array-dim reduce-array-size remove-array replace-array-index-var replace-array-access-with-index",
      ),
    ],
  ],
  [/[*&]/, named("ClangPass", "reduce-pointer-level remove-pointer reduce-pointer-pairs remove-addr-taken")],
];

export function idlePasses(text: string): string[] {
  return NEEDS.flatMap(([needed, passes]) => (needed.test(text) ? [] : passes));
}
