import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { diagnosticsOf } from "../../../src/model/diagnostic.ts";
import { secretOf } from "../../../src/model/value.ts";
import type { VariableSources } from "../../../src/runtimes/terraform/config/index.ts";
import { parseRemoteSource } from "../../../src/runtimes/terraform/config/module-source.ts";
import { objectValue, SENSITIVE, toPlain, unmarkDeep } from "../../../src/runtimes/terraform/values/index.ts";
import { folderOf, loadFolder } from "../../support/terraform-config.ts";

const declare = (...names: string[]) => names.map((name) => `variable "${name}" {}\n`).join("");

async function valuesIn(directory: string, sources?: Partial<VariableSources>) {
  return toPlain(unmarkDeep(objectValue((await loadFolder(directory, sources)).variables)));
}

const failure = (files: Record<string, string>, sources?: Partial<VariableSources>) =>
  loadFolder(folderOf(files), sources).then(() => [], diagnosticsOf);

describe("the root module's variables", () => {
  test("each source wins over those before it", async () => {
    const names = ["env", "tfvars", "json", "auto", "laterAuto", "config", "flag", "file", "laterFlag"];
    const from = (source: string) =>
      Object.fromEntries(names.slice(names.indexOf(source)).map((name) => [name, source]));
    const file = (source: string) =>
      Object.entries(from(source))
        .map(([name, value]) => `${name} = "${value}"\n`)
        .join("");
    const directory = folderOf({
      "main.tf": declare(...names),
      "terraform.tfvars": file("tfvars"),
      "terraform.tfvars.json": JSON.stringify(from("json")),
      "a.auto.tfvars.json": JSON.stringify(from("auto")),
      "b.auto.tfvars": file("laterAuto"),
      "prod.tfvars": file("file"),
      "unused.tfvars": "?",
    });
    const values = await valuesIn(directory, {
      environment: Object.fromEntries(names.map((name) => [`TF_VAR_${name}`, "env"])),
      config: from("config"),
      explicit: [from("flag"), join(directory, "prod.tfvars"), from("laterFlag")],
    });
    expect(values).toEqual(Object.fromEntries(names.map((name) => [name, name])));
  });

  test("a folder in the place of a variables file is refused, so that the defaults do not apply unnoticed", async () => {
    const [error] = await failure({ "main.tf": 'variable "a" { default = 1 }', "terraform.tfvars/x": "" });
    expect(error?.message).toMatch(/terraform.tfvars is a folder$/);
  });

  test("text is an expression only for a type that is declared and not primitive", async () => {
    const directory = folderOf({
      "main.tf": `variable "untyped" { default = [0] }
      variable "text" { type = string }
      variable "number" { type = number }
      variable "list" { type = list(number) }
      variable "anything" { type = any }
      variable "shaped" { type = object({ a = optional(number, 2) }) }`,
    });
    const given = { untyped: "[1]", text: '"a"', number: "1.5", list: '["1"]', anything: "[1]", shaped: {} };
    expect(await valuesIn(directory, { explicit: [given] })).toEqual({
      ...{ untyped: "[1]", text: '"a"', number: 1.5, list: [1], anything: [1], shaped: { a: 2 } },
    });
  });

  test("null takes the default only where the variable is not nullable", async () => {
    const directory = folderOf({
      "main.tf": 'variable "loose" { default = 1 }\nvariable "strict" {\n default = 1\n nullable = false\n}',
      "terraform.tfvars": "loose = null\nstrict = null",
    });
    expect(await valuesIn(directory)).toEqual({ loose: null, strict: 1 });
  });

  test("a secret in the stack's config is sensitive, also after it is parsed", async () => {
    const directory = folderOf({ "main.tf": 'variable "keys" { type = list(string) }' });
    const { variables } = await loadFolder(directory, { config: { keys: secretOf('["k"]') } });
    expect(variables.get("keys")).toMatchObject({ kind: "list", marks: SENSITIVE });
  });

  test("all missing and invalid values are reported at once", async () => {
    const files = { "main.tf": `${declare("a", "b")}variable "n" { type = number }` };
    const errors = await failure(files, { environment: { TF_VAR_n: "many" } });
    expect(errors.map(({ message }) => message)).toEqual([
      'the variable "a" is required, and has no value',
      'the variable "b" is required, and has no value',
      expect.stringContaining("invalid value for var.n in TF_VAR_n"),
    ]);
  });

  test("only a variable with neither a value nor a default is asked for", async () => {
    const directory = folderOf({ "main.tf": `${declare("a", "b")}variable "c" { default = "c" }` });
    const missing = async ({ name }: { name: string }) => `asked for ${name}`;
    expect(await valuesIn(directory, { explicit: [{ a: "a" }], missing })).toEqual({
      a: "a",
      b: "asked for b",
      c: "c",
    });
  });

  test("an undeclared name is an error in --var, a warning in a file, and nothing in the environment", async () => {
    const files = { "main.tf": 'variable "region" { default = 1 }', "terraform.tfvars": "regoin = 2" };
    expect(await failure(files, { explicit: [{ regoin: "1" }] })).toMatchObject([{ hint: 'Did you mean "region"?' }]);
    const { warnings } = await loadFolder(folderOf(files), { environment: { TF_VAR_other: "1" } });
    expect(warnings).toMatchObject([{ message: expect.stringContaining('"regoin"'), source: { line: 1 } }]);
  });

  test.each<[string, Record<string, string>, Partial<VariableSources>]>([
    ["unquoted in a file", { "terraform.tfvars": "v = hunter2" }, {}],
    ["of the wrong type in a file", { "terraform.tfvars": 'v = { hunter2 = "hunter2" }' }, {}],
    ["in a file that does not parse", { "terraform.tfvars": 'v = "hunter2' }, {}],
    ["that does not parse", {}, { explicit: [{ v: "hunter2" }] }],
    ["of the wrong type", {}, { environment: { TF_VAR_v: '{ hunter2 = "hunter2" }' } }],
  ])("a sensitive value %s is not quoted", async (_, files, sources) => {
    const errors = await failure(
      { "main.tf": 'variable "v" {\n type = map(number)\n sensitive = true\n}', ...files },
      sources,
    );
    expect(errors).not.toEqual([]);
    expect(JSON.stringify(errors)).not.toContain("hunter2");
  });
});

describe("module sources", () => {
  const git = (url: string, folder = "", ref?: string) => ({ kind: "git", url, folder, ref });
  const github = "https://github.com/acme/net.git";

  test.each([
    ["acme/net/aws", { kind: "registry", host: "registry.opentofu.org", name: "acme/net/aws", folder: "" }],
    ["App.example.com/acme/net/aws//modules/a/", { kind: "registry", host: "app.example.com", folder: "modules/a" }],
    ["gitlab.com/acme/net/aws", { kind: "registry", host: "gitlab.com" }],
    ["github.com/acme/net", git(github)],
    ["github.com/acme/net/modules/a?ref=v1", git(github, "modules/a", "v1")],
    ["github.com/acme/net.git//a?ref=v1+build&depth=1", git(github, "a", "v1+build")],
    ["git@github.com:acme/net.git//a", git("git@github.com:acme/net.git", "a")],
    ["git::ssh://git@example.com:22/net.git?ref=feature%2Fa", git("ssh://git@example.com:22/net.git", "", "feature/a")],
    ["git::file:///srv/net//a", git("file:///srv/net", "a")],
    [
      "https://example.com/net.tar.gz//a?sig=a%2Bb",
      { kind: "archive", url: "https://example.com/net.tar.gz?sig=a%2Bb" },
    ],
    ["https://example.com/net//*?archive=zip", { kind: "archive", url: "https://example.com/net", folder: "*" }],
    ["https://example.com/net", { kind: "redirect" }],
  ])("%s", (text, expected) => {
    expect(parseRemoteSource(text)).toMatchObject(expected);
  });

  test.each([
    ["hg::https://example.com/net", "hg module sources"],
    ["oci://example.com/net", "oci module sources"],
    ["bucket.s3.amazonaws.com/net.zip", "s3 module sources"],
    ["https://example.com/net.tar.xz", "tar.xz archives"],
    ["git::ssh://example.com/net?sshkey=abc", '"sshkey"'],
    ["acme/net/aws//../other", "inside the module's package"],
    ["modules/net", '"./modules/net"'],
  ])("%s is refused", (text, message) => {
    expect(() => parseRemoteSource(text)).toThrow(message);
  });
});
