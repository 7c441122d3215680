// Texts near the edge of the Terraform language's grammar: small valid files, with a few seeded edits each.
import fc from "fast-check";

const NATIVE = [
  "a = 1.5e3 + -b.c[0].1 * (2 % 3) >= 4 && !d || e == null",
  'a = "x\\n\\u00e9 ${b} $${c} %%{d}"',
  'a = "%{ if b ~}c%{~ else }d%{ endif }%{ for k, v in e }${~ v ~}%{ endfor }"',
  "a = <<EOT\n  b ${c}\n  %{ if d }e%{ endif }\nEOT",
  "a = [<<-EOT\n  b\n  EOT\n, 1]",
  "a = [for k, v in b : v if k != 1]",
  "a = { for v in b :\n v => v... if v }",
  'a = {\n  b = 1, "c" : 2\n  (d) = [\n 3,\n ] # note\n}',
  "a = b ? c.*.d.0[1] : e[*].f[g]",
  "a = provider::b::c(1, /* note */ [2]...) // note",
  "a = f(\n  1,\n)\nb = 2",
  'b "x" y {\n  a = 1\n  c {}\n}',
  "b { a = 1 }",
];
const NATIVE_PIECES = [
  ..."{}[]()\"\\$%~.,:=?*/#<>!-+&|;'`@^ \t\n\r01eaé_\u00a0\ufeff",
  ...[
    "\r\n",
    "${",
    "%{",
    "~}",
    "<<",
    "<<-",
    "EOT",
    "...",
    "::",
    "=>",
    "/*",
    "*/",
    "//",
    ".*",
    "[*]",
    " for ",
    " if ",
    " in ",
  ],
  ...["\\u", "\\U00110000", "\\ud800", "%{ else }", "%{ endif }", "%{ endfor }"],
];

const JSON_FILES = [
  '{"locals": {"a": [1.5e3, -0, true, null, "x\\n\\u00e9"], "//": "note", "b": {"c": {}}}}',
  '[{"locals": [{"a": 1}, {"b": "c"}]}, {"locals": null}]',
];
const JSON_PIECES = [...'{}[]"\\/,:.-+01ea \t\n\r#\u00a0', "null", '"a"', "{}", "[]", "\\u", "//"];

function mutations(seeds: string[], pieces: string[]) {
  const edit = fc.tuple(fc.nat(999), fc.nat(2), fc.oneof(fc.constantFrom(...pieces), fc.constant("")));
  return fc.tuple(fc.constantFrom(...seeds), fc.array(edit, { minLength: 1, maxLength: 2 })).map(([seed, edits]) =>
    edits.reduce((text, [place, removed, piece]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + piece + text.slice(at + removed);
    }, seed),
  );
}

const sample = (texts: fc.Arbitrary<string>, numRuns: number, seed: number) =>
  fc.sample(texts, { numRuns, seed, unbiased: true });

export const nativeTexts = (count: number, seed: number) => [
  ...NATIVE,
  ...sample(mutations(NATIVE, NATIVE_PIECES), count, seed),
];
export const jsonTexts = (count: number, seed: number) => [
  ...JSON_FILES,
  ...sample(mutations(JSON_FILES, JSON_PIECES), count, seed),
];
