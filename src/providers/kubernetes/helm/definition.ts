import { defineMembers } from "../../../sdk/package/define.ts";
import type { Client } from "../client.ts";
import { releaseInputs, releaseOutputs } from "./schema.ts";

export const release = defineMembers<Client>().resource({
  token: "kubernetes:helm.sh/v3:Release",
  description: "A Helm release, made by the `helm` on PATH.",
  inputs: releaseInputs,
  outputs: releaseOutputs,
  driftIn: "inputs",
  plan: async (proposal, context) => (await import("./plan.ts")).planRelease(proposal, context),
  create: async (inputs, context) => (await import("./deploy.ts")).deploy(inputs, undefined, context),
  update: async (inputs, prior, context) => (await import("./deploy.ts")).deploy(inputs, prior, context),
  delete: async (prior, context) => (await import("./deploy.ts")).uninstall(prior, context),
  read: async (prior, context) => (await import("./read.ts")).read(prior, context),
  import: async ({ id, inputs }, context) => (await import("./read.ts")).find(id, inputs, context),
  recover: async (inputs, context) => (await import("./read.ts")).recover(inputs, context),
  reaches: async (prior, context) => (await import("./read.ts")).reaches(prior, context),
});
