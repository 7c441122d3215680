import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openTofu, providerMirror } from "../../support/terraform.ts";
import { temporaryFolder } from "../../support/terraform-driver.ts";
import { PlinthTwin, type Resources, TofuTwin } from "../../support/terraform-twins.ts";

const [mirror, tofu] = [(await providerMirror())!, (await openTofu())!];

const START: Resources = {
  "random_pet.pet": { length: 2 },
  "random_shuffle.order": { input: ["a", "b", "c"] },
  "random_string.text": { length: 8, keepers: { pet: "${random_pet.pet.id}" } },
  "time_offset.later": { base_rfc3339: "2020-01-01T00:00:00Z", offset_days: 1 },
  "time_sleep.nap": { create_duration: "1ms" },
  "tls_private_key.key": { algorithm: "ED25519" },
  "tls_cert_request.request": {
    private_key_pem: "${tls_private_key.key.private_key_pem}",
    subject: [{ common_name: "a.test" }],
  },
  "local_file.note": { filename: "note", content: "${random_string.text.result}" },
  "local_file.date": { filename: "date", content: "${time_offset.later.rfc3339}" },
};

/** Each is laid over the resources of the step before. `null` removes one. */
const CHANGES: Record<string, Record<string, Resources[string] | null>> = {
  "nothing changes": {},
  "a replacement cascades, and an update changes what others use": {
    "random_pet.pet": { length: 3 },
    "time_offset.later": { offset_days: 2 },
  },
  "a list is reordered, a nested block changes, and a default is spelled out": {
    "random_shuffle.order": { input: ["c", "b", "a"] },
    "tls_cert_request.request": { subject: [{ common_name: "b.test" }] },
    "random_string.text": { special: true },
    "local_file.note": { file_permission: "0777" },
  },
  "a value is unset, null becomes empty, and a number is given as text": {
    "time_sleep.nap": { create_duration: null, destroy_duration: "1ms" },
    "tls_cert_request.request": { dns_names: [] },
    "random_pet.pet": { length: "3", keepers: {} },
  },
  "a change is ignored, one resource goes and one comes": {
    "tls_private_key.key": { algorithm: "ECDSA", lifecycle: { ignore_changes: ["algorithm"] } },
    "random_shuffle.order": null,
    "random_uuid.fresh": {},
  },
};

describe.skipIf(!mirror || !tofu)("Plinth and OpenTofu", () => {
  it("plan the same actions for the same changes", async () => {
    const providers = { random: {}, time: {}, tls: {}, local: {} };
    const folders = [temporaryFolder(), temporaryFolder()] as const;
    const ours = await PlinthTwin.open({ mirror, providers, directory: folders[0] });
    const theirs = new TofuTwin(tofu, { mirror, providers, directory: folders[1] });
    const seen = new Set<string>();
    const compare = async (title: string, resources: Resources, refresh = false) => {
      const [actual, expected] = await Promise.all([
        ours.up(resources, { refresh }),
        theirs.apply(resources, { refresh }),
      ]);
      expect(actual, title).toEqual(expected);
      for (const action of Object.values(actual)) seen.add(action);
    };

    const resources = { ...START };
    await compare("everything is made", resources);
    for (const [title, changes] of Object.entries(CHANGES)) {
      for (const [address, change] of Object.entries(changes)) {
        if (change) resources[address] = { ...resources[address], ...change };
        else delete resources[address];
      }
      await compare(title, resources);
    }
    for (const folder of folders) rmSync(join(folder, "note"));
    await compare("a file has gone", resources, true);
    await compare("everything is removed", {});
    expect([...seen].sort()).toEqual(["create", "delete", "replace", "update"]);
  });
});
