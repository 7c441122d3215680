import { expect, test } from "vitest";
import { parseYaml } from "../../../src/host/yaml-file.ts";
import { diagnosticsOf } from "../../../src/model/diagnostic.ts";
import { parseStackAddress } from "../../../src/project/names.ts";
import { checkRuntimeOptions, parseProject } from "../../../src/project/project-file.ts";

const parse = (text: string) => parseProject(parseYaml(text, "/site/plinth.yaml"));
function problemsOf(text: string) {
  try {
    parse(text);
    return [];
  } catch (error) {
    return diagnosticsOf(error).map(({ source, message, hint }) => `${source?.line}: ${message}. ${hint}`);
  }
}

test("a name is all that a project needs", () => {
  expect(parse("name: site")).toMatchObject({ name: "site", directory: "/site", runtime: { name: "plinth" } });
});

test("every misspelled key is reported at once, with its line and the likely key", () => {
  expect(problemsOf("name: site\nruntme: yaml\nbackend:\n  ulr: x\n")).toEqual([
    '2: `runtme` is not a known key. Did you mean "runtime"?',
    '4: `backend.ulr` is not a known key. Did you mean "url"?',
  ]);
});

test.each([
  ["", "`name` is missing"],
  ["name: my site", "is not a project name"],
  ["- name", "must be a map"],
  ["name: a\nplugins: { analyzers: [] }", "`plugins.analyzers` is not supported"],
  ["name: a\nresources: {}", "runtime: yaml"],
  ["name: a\noptions: { refresh: alway }", 'Did you mean "always"'],
  ["name: a\npackages: { aws: { terrafrom: hashicorp/aws } }", 'Did you mean "terraform"'],
  ["name: a\npackages: { x: https://example.com/x.git }", "git and registry addresses are not supported"],
  ["name: a\npackages: { pulumi: ./x.ts }", "the engine's own package"],
  ["name: a\nconfig: { n: { type: integer, default: many } }", "`config.n.default` must be an integer"],
  ["name: a\nconfig: { n: { type: strng } }", 'Did you mean "string"'],
  ["name: a\nconfig: { n: { secret: yes } }", "must be true or false"],
])("%j is refused", (text, problem) => {
  expect(problemsOf(text).join("\n")).toContain(problem);
});

test("packages are read in every form", () => {
  const { packages } = parse(`name: a
packages:
  aws: { terraform: hashicorp/aws, version: 6.10, tokens: { "aws:iam/role:Role": aws_iam_role } }
  acme: ./providers/acme.ts
  kubernetes: { pulumi: kubernetes, version: 4.34.2 }
  tls: tls@v5.2.0
  net: { source: terraform-provider, version: 1.0.0, parameters: [netlify/netlify] }`);
  expect([...packages.values()]).toMatchObject([
    { kind: "terraform", address: "hashicorp/aws", version: "6.10", tokens: { "aws:iam/role:Role": "aws_iam_role" } },
    { kind: "module", path: "./providers/acme.ts", source: { line: 4 } },
    { kind: "pulumi", plugin: "kubernetes", version: "4.34.2" },
    { kind: "pulumi", plugin: "tls", version: "5.2.0" },
    { kind: "pulumi", name: "net", plugin: "terraform-provider", parameters: ["netlify/netlify"] },
  ]);
});

test("a project that Pulumi's templates made is accepted", () => {
  const project = parse(`name: a
description: A minimal program
runtime: { name: python, options: { virtualenv: venv } }
plugins: { providers: [{ name: x, path: ../bin }] }
config:
  pulumi:tags: { value: { pulumi:template: python } }`);
  expect(project.plugins.providers).toMatchObject([{ name: "x", path: "/bin" }]);
  expect(project.config.get("pulumi:tags")?.fallback).toEqual({ "pulumi:template": "python" });
  expect(() => checkRuntimeOptions(project.runtime, ["virtualenv"])).not.toThrow();
  expect(() => checkRuntimeOptions(project.runtime, ["binary"])).toThrow("has no option `virtualenv`");
});

test("a stack is named alone, with its project, or with its organization too", () => {
  const names = ["dev", "net/dev", "acme/net/dev", "organization/dev"];
  expect(names.map((name) => parseStackAddress(name, "here").project)).toEqual(["here", "net", "net", "here"]);
  for (const name of ["", "..", "a b", "a::b", "a/b/c/d", "x".repeat(101)])
    expect(() => parseStackAddress(name, "here")).toThrow("is not a stack name");
});
