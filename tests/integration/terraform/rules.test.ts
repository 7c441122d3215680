import { describe, expect, it } from "vitest";
import { isPartialFailure, isUncertainFailure, type PartialFailure } from "../../../src/model/provider-error.ts";
import { reveal } from "../../../src/model/secrecy.ts";
import { isSecret, secretOf, UNKNOWN } from "../../../src/model/value.ts";
import { providerMirror } from "../../support/terraform.ts";
import { Driver, errorDiagnostic, failureOf, packed, unpacked, withState } from "../../support/terraform-driver.ts";

const mirror = (await providerMirror())!;
const ID = "random:index:Id";
const SLEEP = "time:index:Sleep";
const bytes = (text: string) => Buffer.from(text);
const textOf = (data: Uint8Array) => Buffer.from(data).toString();

describe.skipIf(!mirror)("the rules of Terraform's protocol", () => {
  it("in the proposed state config wins, and a computed attribute left null keeps its prior value", async () => {
    const random = await Driver.configured(mirror, "random");
    const prior = await random.apply(ID, { byteLength: 4, prefix: "old-" });
    await random.plan(ID, { byteLength: 8 }, prior);
    expect(unpacked(random.sent("plan").proposed)).toMatchObject({
      byte_length: 8,
      prefix: null,
      hex: prior.outputs.hex,
    });
    expect(unpacked(random.sent("plan").config)).toMatchObject({ hex: null });
  });

  it("a replace path counts only if its value changed, and a replacement is planned from a null state", async () => {
    const time = await Driver.configured(mirror, "time");
    const prior = await time.apply(SLEEP, { createDuration: "1ms", triggers: { a: "1" } });
    const naming = (attribute: string) => (response: object) => ({
      ...response,
      requiresReplace: [{ steps: [{ attribute }] }],
    });
    const inputs = { createDuration: "2ms", triggers: { a: "1" } };

    time.tampers.plan = naming("triggers");
    expect((await time.plan(SLEEP, inputs, prior)).action).toBe("update");
    time.tampers.plan = naming("create_duration");
    expect(await time.plan(SLEEP, inputs, prior)).toMatchObject({
      action: "replace",
      deleteBeforeReplace: true,
      changes: [{ path: ["createDuration"], before: "1ms", after: "2ms", replaces: true }],
    });

    expect((await time.plan(SLEEP, inputs)).action).toBe("create");
    expect(unpacked(time.sent("plan").prior)).toBeNull();
    expect(unpacked(time.sent("plan").proposed).id).toBeNull();
  });

  it("state beside an error is saved, a failed create is replaced, and null beside an error keeps the prior state", async () => {
    const time = await Driver.configured(mirror, "time");
    const inputs = { createDuration: "1ms" };
    time.tampers.apply = (response) => ({ ...response, diagnostics: [errorDiagnostic("Half made")] });
    const half = await failureOf(time.apply(SLEEP, inputs));
    expect(isPartialFailure(half)).toBe(true);
    const { state } = half as PartialFailure;
    expect(state.id).toMatch(/^\d{4}-/);
    expect((await time.plan(SLEEP, inputs, { ...state, unfinished: "create" })).action).toBe("replace");

    time.tampers.apply = (response) => ({
      ...response,
      state: packed(null),
      diagnostics: [errorDiagnostic("No luck")],
    });
    for (const work of [() => time.apply(SLEEP, { createDuration: "2ms" }, state), () => time.delete(SLEEP, state)]) {
      const nothing = await failureOf(work());
      expect([nothing.name, nothing.message]).toEqual(["PlinthError", "no luck"]);
    }
  });

  it("a preview asks once about instances that are alike while an input is unknown, and tells each the answer", async () => {
    const random = await Driver.configured(mirror, "random");
    const preview = (name: string, inputs: Record<string, unknown>, type = ID) =>
      random.provider.plan(random.request(type, inputs, undefined, random.subject(type, name)), {
        ...random.context,
        preview: true,
      });
    const thrice = (inputs: Record<string, unknown>, type = ID) =>
      ["a", "b", "c"].map((name) => preview(name, inputs, type));
    random.takeCalls();

    const plans = await Promise.all([
      ...thrice({ byteLength: 4, prefix: UNKNOWN }),
      preview("d", { byteLength: 5, prefix: UNKNOWN }),
    ]);
    expect(plans.map(({ outputs }) => outputs.byteLength)).toEqual([4, 4, 4, 5]);
    expect(random.takeCalls().sort()).toEqual(["plan", "plan", "validate", "validate"]);

    // The update makes its changes from these plans, so each resource has its own.
    await Promise.all(thrice({ byteLength: 4 }));
    expect(random.takeCalls().filter((name) => name === "plan")).toHaveLength(3);

    const failures = await Promise.all(
      thrice({ length: 0, overrideSpecial: UNKNOWN }, "random:index:String").map(failureOf),
    );
    expect(failures.map(({ message }) => message)).toEqual(Array(3).fill(expect.stringMatching(/invalid/i)));
  });

  it("private bytes travel through every call", async () => {
    const time = await Driver.configured(mirror, "time");
    for (const call of ["plan", "apply", "read"] as const) {
      time.tampers[call] = (response) => ({ ...response, private: bytes(`{"from":"${btoa(`"${call}"`)}"}`) });
    }
    const from = (call: "plan" | "apply" | "read") =>
      JSON.parse(atob(JSON.parse(textOf(time.sent(call).private)).from));
    const created = await time.apply(SLEEP, { createDuration: "1ms" });
    expect(from("apply")).toBe("plan");
    const read = await time.read(SLEEP, created);
    expect(from("read")).toBe("apply");
    await time.delete(SLEEP, read!);
    expect([from("plan"), from("apply")]).toEqual(["read", "plan"]);
  });

  it("stored state passes through the upgrade call with its schema version, and a newer one is refused", async () => {
    const random = await Driver.configured(mirror, "random");
    const type = "random:index:Password";
    const made = await random.apply(type, { length: 8 });
    // As version 3.1 of the provider stored it, before it had these two attributes.
    const { bcryptHash, numeric, ...outputs } = made.outputs;
    const old = { ...made, outputs, private: { schemaVersion: 0, writer: "random_password@3.1.0" } };

    random.takeCalls();
    const plan = await random.plan(type, { length: 8 }, old);
    expect(random.calls.map(({ name }) => name)).toEqual(["validate", "upgrade", "read", "plan"]);
    expect(random.sent("upgrade").version).toBe(0);
    expect(JSON.parse(textOf(random.sent("upgrade").state.json))).toMatchObject({ min_lower: 0, length: 8 });
    expect(plan.action).toBe("none");
    expect(plan.upgraded?.private).toMatchObject({ schemaVersion: 3, writer: "random_password@3.9.0" });
    expect(reveal(plan.upgraded!.outputs)).toMatchObject({
      bcryptHash: expect.stringMatching(/^\$2a\$/),
      result: reveal(made.outputs).result,
    });

    const newer = { ...made, private: { schemaVersion: 4, writer: "random_password@9.0.0" } };
    expect((await failureOf(random.plan(type, { length: 8 }, newer))).message).toMatch(
      /schema version 4.*only up to 3/,
    );
  });

  it("every attribute is sent, an absent block list is empty, and null and empty differ", async () => {
    const tls = await Driver.configured(mirror, "tls");
    const inputs = { privateKeyPem: "key", uris: [] };
    await tls.plan("tls:index:CertRequest", inputs);
    expect(unpacked(tls.sent("plan").config)).toEqual({
      cert_request_pem: null,
      dns_names: null,
      id: null,
      ip_addresses: null,
      key_algorithm: null,
      private_key_pem: "key",
      subject: [],
      uris: [],
    });
  });

  it("the legacy flag excuses inconsistent values, never wrong types", async () => {
    const random = await Driver.configured(mirror, "random");
    const answer = (call: "plan" | "apply", byte_length: unknown, legacy: boolean) => {
      random.tampers.plan = random.tampers.apply = undefined;
      random.tampers[call] = (response) => ({ ...withState(response, { byte_length }), legacy });
      return random.apply(ID, { byteLength: 4 });
    };

    expect((await failureOf(answer("plan", 5, false))).diagnostics).toMatchObject([
      { message: "the provider planned a value other than the program's", path: ["byteLength"] },
    ]);
    const inconsistent = await failureOf(answer("apply", 5, false));
    expect(inconsistent.diagnostics).toMatchObject([{ path: ["byteLength"] }]);
    expect((inconsistent as PartialFailure).state.outputs.byteLength).toBe(5);

    expect((await answer("plan", 5, true)).outputs.byteLength).toBe(5);
    expect((await answer("apply", 5, true)).outputs.byteLength).toBe(5);
    expect((await failureOf(answer("plan", [5], true))).message).toContain("byte_length is not of the type number");
    expect(isUncertainFailure(await failureOf(answer("apply", [5], true)))).toBe(true);
  });

  it("sensitive attributes are secrets, and write-only ones are sent and never stored", async () => {
    const local = await Driver.configured(mirror, "local");
    const file = await local.apply("local:index:SensitiveFile", { filename: "a", content: "hush" });
    expect([isSecret(file.inputs.content), isSecret(file.outputs.content), isSecret(file.outputs.filename)]).toEqual([
      true,
      true,
      false,
    ]);

    // Planning a role needs no database.
    const postgresql = await Driver.configured(mirror, "postgresql", { expectedVersion: "17.0.0", host: "127.0.0.1" });
    const inputs = { name: "app", passwordWo: secretOf("write-only!"), passwordWoVersion: "1" };
    postgresql.tampers.plan = (response) => withState(response, { password_wo: "write-only!" });
    const { memo, ...plan } = await postgresql.plan("postgresql:index:Role", inputs);
    expect(unpacked(postgresql.sent("plan").config).password_wo).toBe("write-only!");
    expect(plan.inputs).toEqual({ name: "app", passwordWoVersion: "1" });
    expect(JSON.stringify(reveal(plan.outputs))).not.toContain("write-only!");
  });
});
