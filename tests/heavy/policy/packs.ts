// The same policies on Pulumi's two policy SDKs.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Files, type TestProject, testProject } from "../../support/cli.ts";
import { npmPackages, virtualenv } from "../../support/tools.ts";

export const [nodeSdk, pythonSdk] = await Promise.all([
  npmPackages("policy-node", ["@pulumi/policy@1.21.0", "@pulumi/pulumi@3.248.0"]),
  virtualenv("policy-python", ["pulumi_policy==1.21.0", "pulumi==3.248.0"]),
]);

const NODE = `
import { PolicyPack } from "@pulumi/policy";
import * as pulumi from "@pulumi/pulumi";
const isFile = (type: string) => type === "local:index:File";
new PolicyPack("house", {
  policies: [
    {
      name: "no-word", description: "A file must not hold the word.", enforcementLevel: "mandatory", severity: "high",
      configSchema: { properties: { word: { type: "string", default: "forbidden" } } },
      validateResource: ({ type, props, getConfig }, report) => {
        if (!isFile(type)) return;
        if (props.content === "exit") process.exit(7);
        if (props.content.startsWith("throw")) throw new Error("cannot judge " + props.content);
        if (props.content.includes(getConfig<{ word: string }>().word)) report("It holds " + props.content);
      },
    },
    {
      name: "signed", description: "Files are signed.", enforcementLevel: "disabled",
      remediateResource: ({ type, props }) => isFile(type) ? { path: props.path, content: props.content + " signed" } : undefined,
    },
    {
      name: "count", description: "Counts files.", enforcementLevel: "advisory",
      validateStack: ({ resources, stackTags }, report) => {
        const files = resources.filter(({ type }) => isFile(type));
        const edges = files.flatMap(({ dependencies }) => dependencies).length;
        report([pulumi.getStack(), stackTags.get("team") ?? "nobody", files.length, "files", edges, "edges"].join(" "));
      },
    },
  ],
});`;

const PYTHON = `
import os, pulumi
from pulumi_policy import *
FILE = "local:index:File"
def no_word(args, report):
    if args.resource_type != FILE: return
    content = args.props["content"]
    if content == "exit": os._exit(7)
    if content.startswith("throw"): raise Exception("cannot judge " + content)
    if args.get_config()["word"] in content: report("It holds " + content)
def sign(args):
    if args.resource_type == FILE: return {"path": args.props["path"], "content": args.props["content"] + " signed"}
def count(args, report):
    files = [each for each in args.resources if each.resource_type == FILE]
    edges = sum(len(each.dependencies) for each in files)
    report(f"{pulumi.get_stack()} {args.stack_tags.get('team', 'nobody')} {len(files)} files {edges} edges")
PolicyPack("house", policies=[
    ResourceValidationPolicy("no-word", "A file must not hold the word.", no_word, EnforcementLevel.MANDATORY,
        config_schema=PolicyConfigSchema(properties={"word": {"type": "string", "default": "forbidden"}}), severity=Severity.HIGH),
    ResourceValidationPolicy("signed", "Files are signed.", remediate=sign, enforcement_level=EnforcementLevel.DISABLED),
    StackValidationPolicy("count", "Counts files.", count, EnforcementLevel.ADVISORY),
])`;

/** Puts a pack in the project's folder `pack`. */
export function addPack(project: TestProject, runtime: string, code?: string) {
  if (runtime === "python") {
    const manifest = `version: 1.2.3\nruntime: {name: python, options: {virtualenv: ${JSON.stringify(pythonSdk)}}}`;
    project.write({ "pack/PulumiPolicy.yaml": manifest, "pack/__main__.py": code ?? PYTHON });
  } else {
    project.write({
      "pack/PulumiPolicy.yaml": "runtime: nodejs",
      "pack/package.json": '{"version": "1.2.3"}',
      "pack/index.ts": code ?? NODE,
    });
    symlinkSync(join(nodeSdk!, "node_modules"), project.path("pack/node_modules"));
  }
  return project;
}

/** A YAML program of two files, of which the second depends on the first. */
export const twoFiles = (first: string, second = "fine"): Files => ({
  "plinth.yaml": `name: app
runtime: yaml
resources:
  first: { type: "local:index:File", properties: { path: first.txt, content: ${first} } }
  second: { type: "local:index:File", properties: { path: second.txt, content: ${second} }, options: { dependsOn: ["\${first}"] } }
`,
});

export const projectWithPack = (runtime: string, files: Files, code?: string) =>
  addPack(testProject(files), runtime, code);
