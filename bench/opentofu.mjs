// The same Terraform provider under Plinth and under OpenTofu, with equal parallelism.
import { cpSync } from "node:fs";
import { folder, importTypeScript, plinth, timed } from "./harness.mjs";

export const PARALLEL = 10;

export const tools = await importTypeScript("tests/support/terraform.ts");

export const camelCase = (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** Both sides of a case. Each has its provider installed and its schema cached, as after a first run. */
export async function contenders({ mirror, provider, program, resources, settings = {}, env = {} }) {
  const tofu = await tools.openTofu();
  if (!mirror || !tofu) throw new Error("the provider or OpenTofu could not be installed");

  const ourEnv = { ...env, PLINTH_PROVIDER_MIRROR: mirror, PLINTH_PROVIDER_REGISTRY: "off" };
  const ours = side(folder({ "plinth.yaml": "name: bench\n", "index.ts": program }), (args, cwd) =>
    plinth(args, { cwd, env: ourEnv }),
  );
  await ours.run(["add", `hashicorp/${provider}`]);
  for (const [key, value] of Object.entries(settings)) {
    await ours.run(["config", "set", `${provider}:${camelCase(key)}`, String(value)]);
  }

  const required = { [provider]: { source: tools.mirroredProvider(mirror, provider).address } };
  const main = { terraform: { required_providers: required }, provider: { [provider]: settings }, resource: resources };
  const theirs = side(folder({ "main.tf.json": JSON.stringify(main) }), (args, cwd) => timed(tofu, args, { cwd, env }));
  await theirs.run(["init", `-plugin-dir=${mirror}`]);
  return { ours, theirs };
}

export function side(cwd, command) {
  return {
    run: (args) => command(args, cwd),
    /** Runs in a copy of the folder, so that every round starts from the same state. */
    runInCopy(args) {
      const copy = folder();
      cpSync(cwd, copy, { recursive: true, verbatimSymlinks: true });
      return command(args, copy);
    },
  };
}

/** Plinth reads no resource unless it is told to, so OpenTofu is told not to. */
export const ourArgs = (...args) => [...args, "--parallel", String(PARALLEL)];
export const theirArgs = (...args) => [...args, `-parallelism=${PARALLEL}`, "-refresh=false", "-input=false"];
