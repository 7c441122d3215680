// Projects on Pulumi's Node SDK.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Files, testProject } from "./cli.ts";
import { pulumiNodePackages } from "./pulumi.ts";

export const packages = await pulumiNodePackages();
export const UP = ["up", "--yes", "--skip-preview"];

export function nodeProject(files: Files, installed = packages) {
  const project = testProject({ "plinth.yaml": "name: app\nruntime: nodejs\n", "package.json": "{}", ...files });
  symlinkSync(join(installed!, "node_modules"), project.path("node_modules"));
  return project;
}

export const FILE = `
import * as pulumi from "@pulumi/pulumi";
export class File extends pulumi.CustomResource {
  public readonly path!: pulumi.Output<string>;
  constructor(name: string, args: { path: string; content: pulumi.Input<string> }, opts?: pulumi.CustomResourceOptions) {
    super("local:index:File", name, args, opts);
  }
}`;
