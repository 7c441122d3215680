import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTofu, providerMirror } from "../../support/terraform.ts";
import { folderOf } from "../../support/terraform-config.ts";
import { LOADING_CASES } from "../../support/terraform-loading.ts";
import { exec } from "../../support/tools.ts";

const [tofu, mirror] = await Promise.all([openTofu(), providerMirror()]);

/** The mirror files its providers under Terraform's registry, where OpenTofu does not look for them. */
function mirrorForTofu() {
  const [folder, source] = [folderOf({}), join(mirror!, "registry.terraform.io/hashicorp")];
  for (const name of readdirSync(source)) {
    const place = join(folder, "registry.opentofu.org/hashicorp", name);
    for (const version of readdirSync(join(source, name))) {
      mkdirSync(join(place, version), { recursive: true });
      for (const platform of readdirSync(join(source, name, version)))
        symlinkSync(join(source, name, version, platform), join(place, version, platform));
    }
  }
  return folder;
}

test.skipIf(!tofu || !mirror)(
  "OpenTofu accepts the configurations that Plinth loads, and refuses the others",
  async () => {
    const [plugins, env] = [mirrorForTofu(), { HOME: folderOf({}) }];
    for (const { files, error } of LOADING_CASES) {
      const cwd = folderOf(files);
      const run = (...args: string[]) => exec(tofu!, [...args, "-no-color"], { cwd, env });
      // OpenTofu leaves a few static checks to the plan.
      const refusal = await run("init", "-backend=false", "-input=false", `-plugin-dir=${plugins}`)
        .then(() => (error === undefined ? run("validate") : run("plan", "-input=false")))
        .then(
          () => "",
          ({ stderr }) => String(stderr),
        );
      if (error === undefined) expect.soft(refusal, JSON.stringify(files)).toBe("");
      else expect.soft(refusal, JSON.stringify(files)).toMatch(/^Error: (?!Failed to query|No value for required)/m);
    }
  },
  300_000,
);
