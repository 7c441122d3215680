import { describe, expect, it } from "vitest";
import { exportDeployment } from "../../../src/importers/pulumi/export.ts";
import { importDeployment } from "../../../src/importers/pulumi/import.ts";
import { secretOf } from "../../../src/model/value.ts";
import { Keyring } from "../../../src/state/secrets/keyring.ts";
import { type Declarer, from, stepsOf, TestStack } from "../../support/engine.ts";

const keyring = new Keyring({ environment: { PLINTH_CONFIG_PASSPHRASE: "test" } });
const exported = async ({ records }: TestStack, showSecrets = false) =>
  exportDeployment({ records, version: 1, fingerprint: "" }, { keyring, showSecrets });
const program = (fixed: number) => async (p: Declarer) => {
  const { urn: provider } = await p.provider("p", { region: "east" });
  const a = await p.thing("a", { fixed, key: secretOf("canary") }, { provider, customTimeouts: { delete: "5m" } });
  await p.thing("b", { link: from(a) }, { parent: (await p.group("g", { protect: true })).urn });
};

describe("a deployment", () => {
  it.each([false, true])("comes back with nothing to change (secrets shown: %s)", async (showSecrets) => {
    const stack = await new TestStack().given(program(1));
    const text = JSON.stringify(await exported(stack, showSecrets));
    expect(text.includes("canary")).toBe(showSecrets);
    stack.records = (await importDeployment(text, keyring)).records;
    expect(stepsOf(await stack.up(program(1)))).toEqual([]);
    expect(stack.journalEntries).toBe(0);
  });

  it("carries old copies, after the current one, and interrupted operations", async () => {
    const stack = await new TestStack().given(program(1));
    stack.cloud.fault = (phase) => (phase === "update" ? "dropped" : undefined);
    await stack.tryUp(program(2));
    const document = await exported(stack);
    const copies = document.deployment.resources?.filter(({ urn }) => urn.endsWith("::a"));
    expect(copies?.map((each) => [each.id, each.delete, each.customTimeouts])).toEqual([
      ["a-3", undefined, { delete: 300 }],
      ["a-1", true, { delete: 300 }],
    ]);
    expect(document.deployment.pending_operations).toMatchObject([{ type: "updating", resource: { id: "b-2" } }]);

    stack.records = (await importDeployment(JSON.stringify(document), keyring)).records;
    stack.cloud.fault = () => undefined;
    stack.cloud.takeChanges();
    await stack.up(program(2));
    expect(stack.cloud.takeChanges()).toEqual(["update b", "delete a"]);
  });

  const stack = {
    urn: "urn:pulumi:dev::demo::pulumi:pulumi:Stack::demo-dev",
    type: "pulumi:pulumi:Stack",
    custom: false,
  };
  const sealed = { "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", ciphertext: "x" };
  const holding = (resource: object, more = {}) =>
    JSON.stringify({ version: 3, deployment: { resources: [{ ...stack, ...resource }], ...more } });
  it.each([
    ['{\n"version": 3, canary', "it is not JSON (line 2)"],
    ["null", 'it has no "deployment"'],
    ['{"version":2,"deployment":{}}', "it has version 2"],
    [holding({ urn: 7 }), "resource 1 has no URN"],
    [holding({ parent: `${stack.urn}x` }), "does not come before it"],
    [holding({ dependencies: "a" }), "a field has the wrong form"],
    [holding({ viewOf: "other" }), 'uses "viewOf"'],
    [holding({ outputs: { sealed } }, { secrets_providers: { type: "service" } }), "--show-secrets"],
  ])("is refused if it is %j", async (text, message) => {
    await expect(importDeployment(text, keyring)).rejects.toThrow(message);
  });
});
