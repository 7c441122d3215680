import { describe, expect, test } from "vitest";
import { Stack } from "../../../src/api/index.ts";
import { until } from "../../support/cli.ts";
import { example } from "../../support/manual.ts";
import { shimProject } from "../../support/shim.ts";
import { addPack, nodeSdk, projectWithPack, pythonSdk, twoFiles } from "./packs.ts";

const PACK = ["--policy-pack", "pack"];
const CONFIG = ["--policy-pack-config", "config.json"];
const UP = ["up", "--yes", "--skip-preview", ...PACK];
const eventsOf = (text: string, kind: string) =>
  text.split("\n").flatMap((line) => (line && JSON.parse(line)[kind]) || []);

describe.skipIf(!nodeSdk || !pythonSdk).each(["nodejs", "python"])("a policy pack in %s", (runtime) => {
  test("stops a resource that breaks a mandatory policy before its step, and what depends on it", async () => {
    const project = projectWithPack(runtime, twoFiles("forbidden fruit"));
    const { code, stdout } = await project.run([...UP, "--json"]);
    expect(code).toBe(1);
    expect(eventsOf(stdout, "policyEvent")).toEqual([
      {
        resourceUrn: "urn:pulumi:dev::app::local:index:File::first",
        message: "A file must not hold the word.\nIt holds forbidden fruit\n",
        color: "never",
        policyName: "no-word",
        policyPackName: "house",
        policyPackVersion: "1.2.3",
        policyPackVersionTag: "1.2.3",
        enforcementLevel: "mandatory",
        severity: "high",
      },
    ]);
    expect([project.exists("first.txt"), project.exists("second.txt")]).toEqual([false, false]);
  });

  test("remediates with the config's levels and settings, keeps secrets, and then finds nothing to change", async () => {
    const project = projectWithPack(runtime, {
      ...twoFiles('{ "fn::secret": hunter2-canary }'),
      "config.json": '\uFEFF{"signed": "remediate", "no-word": {"enforcementLevel": "advisory", "word": "signed"}}',
    });
    const { stdout, output } = await project.ok([...UP, ...CONFIG, "--json"]);
    expect(project.read("first.txt")).toBe("hunter2-canary signed");
    expect(eventsOf(stdout, "policyRemediationEvent").map(({ after }) => after.content)).toEqual([
      "[secret]",
      "fine signed",
    ]);
    expect(eventsOf(stdout, "policyEvent").map(({ message }) => message.split("\n")[1])).toEqual([
      "It holds [secret]",
      "It holds fine signed",
      "dev nobody 2 files 1 edges",
    ]);
    expect(output).not.toContain("canary");
    await project.ok(["stack", "tag", "set", "team", "blue"]);
    const again = await project.ok(["preview", ...PACK, ...CONFIG, "--expect-no-changes"]);
    expect(again.output).toContain("dev blue 2 files 1 edges");
    expect(again.output).toContain("2 of 2 resources had type tokens other than Pulumi's");
    expect(project.filesContaining("hunter2-canary").sort()).toEqual(["app/first.txt", "app/plinth.yaml"]);
  });

  test.each([
    ["exit", "the policy pack house exited with code 7"],
    ['{ "fn::secret": throw-canary }', "cannot judge [secret]"],
  ])("fails the run if it crashes on %s", async (content, message) => {
    const project = projectWithPack(runtime, twoFiles(content));
    const { code, output } = await project.run([...UP, "--continue-on-error"]);
    expect([code, project.exists("first.txt")]).toEqual([1, false]);
    expect(output).toContain(message);
    expect(output).not.toContain("canary");
  });
});

describe.skipIf(!nodeSdk || !pythonSdk)("policy packs", () => {
  test("the manual's example prints what the manual shows", async () => {
    const project = projectWithPack("nodejs", twoFiles("TODO"), example("policy-pack"));
    const { code, output } = await project.run(["preview", ...PACK]);
    expect(code).toBe(1);
    expect(output).toContain(example("policy-output").trim());
  });

  test("a preview reports every violation, in Markdown and HTML too, and keeps the update from starting", async () => {
    const project = projectWithPack("python", twoFiles("forbidden one", "forbidden two"));
    const { code, stdout } = await project.run(["preview", ...PACK, "--format", "markdown", "--html", "plan.html"]);
    expect(code).toBe(1);
    for (const report of [stdout, project.read("plan.html")])
      for (const text of ["holds forbidden one", "holds forbidden two", "2 files 1 edges", "2 of 2 resources"])
        expect(report).toContain(text);
    project.write(twoFiles("fine", "forbidden"));
    expect((await project.run(["up", "--yes", ...PACK])).code).toBe(1);
    expect(project.exists("first.txt")).toBe(false);
  });

  test("a mandatory stack policy fails the library's update", async () => {
    const project = projectWithPack("python", { ...twoFiles("fine"), "config.json": '{"all": "mandatory"}' });
    const stack = await Stack.open({ cwd: project.dir, environment: project.env });
    const options = { policyPacks: [project.path("pack")], policyPackConfigs: [project.path("config.json")] };
    await expect(stack.up(options)).rejects.toMatchObject({ diagnostics: [{ policy: { name: "count" } }] });
    expect(project.exists("first.txt")).toBe(false);
  });

  test("a Terraform configuration is remediated and checked under Terraform's names", async () => {
    const pack = `
from pulumi_policy import *
def fix(args):
    if args.name == "terraform_data.a": return {"input": "fixed"}
def check(args, report):
    if args.resource_type.endswith(":tf:terraform_data"): report(args.name + " has " + args.props["input"])
PolicyPack("tf", policies=[
    ResourceValidationPolicy("fix", "Fixes.", remediate=fix, enforcement_level=EnforcementLevel.REMEDIATE),
    ResourceValidationPolicy("see", "Sees.", check)])`;
    const main = 'resource "terraform_data" "a" { input = "raw" }\noutput "a" { value = terraform_data.a.output }';
    const project = projectWithPack("python", { "main.tf": main }, pack);
    const { output } = await project.ok(["up", "--yes", ...PACK]);
    expect(output).toContain("terraform_data.a has fixed");
    expect(output).toContain("1 of 1 resources had type tokens other than Pulumi's");
    expect(await project.json(["stack", "output"])).toEqual({ a: "fixed" });
    await project.ok(["up", "--yes", "--expect-no-changes", ...PACK]);
  });

  test("a secret that a remediation copies to another input stays secret", async () => {
    const pack = `
from pulumi_policy import *
def copy(args):
    if args.name == "first": return {"path": "first.txt", "content": "from " + pulumi.Config("app").require("key")}
import pulumi
PolicyPack("p", policies=[ResourceValidationPolicy("copy", "Copies.", remediate=copy, enforcement_level=EnforcementLevel.REMEDIATE)])`;
    const project = projectWithPack("python", twoFiles("fine"), pack);
    await project.ok(["config", "set", "--secret", "key", "hunter2-canary"]);
    expect((await project.ok([...UP, "--diff"])).output).not.toContain("canary");
    expect(project.filesContaining("hunter2-canary")).toEqual(["app/first.txt"]);
  });

  test("a second interrupt ends a run whose policy never answers", async () => {
    const pack = `
import time
from pulumi_policy import *
def hang(args, report):
    open("asked", "w").close()
    time.sleep(600)
PolicyPack("p", policies=[ResourceValidationPolicy("hang", "Hangs.", hang)])`;
    const project = projectWithPack("python", twoFiles("fine"), pack);
    const force = new AbortController();
    const stack = await Stack.open({ cwd: project.dir, environment: project.env });
    const running = stack.preview({ policyPacks: [project.path("pack")], forceSignal: force.signal });
    await until(() => project.exists("pack/asked"));
    force.abort();
    await expect(running).rejects.toMatchObject({ reason: "cancelled" });
  });

  test("the stand-in writes violations to its event log", async () => {
    const { project, run, must } = await shimProject(twoFiles("forbidden"), { PULUMI_CONFIG_PASSPHRASE: "horse" });
    addPack(project, "python");
    await must("pulumi", ["stack", "init", "dev"]);
    expect((await run("pulumi", ["preview", ...PACK, "--event-log", project.path("events")])).code).not.toBe(0);
    const events = eventsOf(project.read("events"), "policyEvent");
    expect(events.map(({ enforcementLevel }) => enforcementLevel)).toEqual(["mandatory", "advisory"]);
  });

  test.each([
    [{ "config.json": "{" }, "is not valid JSON"],
    [{ "config.json": '{"count": "fatal"}' }, 'gives "count" an enforcement level that does not exist'],
    [{ "config.json": '{"no-word": {"word": 3}}' }, "word must be string"],
    [{ "config.json": '{"no-wrod": "disabled"}' }, 'has no policy "no-wrod"'],
    [{ "pack/PulumiPolicy.yaml": "runtime: opa" }, "with the runtime opa are not supported"],
    [{ "pack/__main__.py": "import not_installed" }, "No module named 'not_installed'"],
  ])("a mistake in %j is named, and nothing is made", async (files, message) => {
    const project = projectWithPack("python", { ...twoFiles("forbidden"), "config.json": "" });
    project.write(files);
    const { code, output } = await project.run([...UP, ...CONFIG]);
    expect(output).toContain(message);
    expect([code, project.exists("first.txt")]).toEqual([1, false]);
  });
});
