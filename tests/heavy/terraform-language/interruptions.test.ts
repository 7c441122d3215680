import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { languageMirror } from "../../support/terraform.ts";
import { TerraformStack } from "../../support/terraform-stack.ts";

const mirror = await languageMirror();

/** A change of `v` replaces in both orders, changes a key, and removes an instance that others depend on. */
const CONFIGURATION = `
  variable "v" { type = number }
  resource "local_file" "first" {
    filename = "out/first-\${var.v}"
    content  = "first \${var.v}"
    lifecycle { create_before_destroy = true }
  }
  resource "local_file" "keyed" {
    for_each = toset(["key-\${var.v}"])
    filename = "out/keyed"
    content  = each.key
  }
  resource "local_file" "counted" {
    count    = 3 - var.v
    filename = "out/counted-\${count.index}"
    content  = "\${count.index} \${local_file.first.content}"
  }
  resource "terraform_data" "user" { input = local_file.counted[*].id }`;

describe.skipIf(!mirror)("an update of a Terraform configuration", () => {
  it("is finished by the next one, at whichever call it is stopped", async () => {
    for (let calls = 1, stopped = true; stopped; calls++) {
      const stack = new TerraformStack(CONFIGURATION, mirror);
      await stack.apply({ variables: { v: 1 } });
      const stop = new AbortController();
      const onEvent = () => stack.timeline.length >= calls && stop.abort();
      const [variables, forceSignal] = [{ v: 2 }, stop.signal];
      await stack
        .apply({ variables, forceSignal, onEvent })
        .catch((error) => expect(error.message).toContain("cancelled"));
      stopped = stop.signal.aborted;

      await stack.apply({ variables, retryPending: true });
      const folder = join(stack.directory, "out");
      const files = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]);
      const expected = { "first-2": "first 2", keyed: "key-2", "counted-0": "0 first 2" };
      expect(Object.fromEntries(files), `stopped after ${calls}`).toEqual(expected);
      expect(await stack.resources()).toHaveLength(4);
      expect((await stack.plan({ variables })).result.changed).toBe(false);
    }
  });
});
