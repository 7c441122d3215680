// What only large providers can show.
import { describe, expect, it, onTestFinished } from "vitest";
import type { ValueMap } from "../../../src/model/value.ts";
import { installMoto, startMoto } from "../../support/moto.ts";
import { AWS_VERSION, awsMirror, kubernetesMirror } from "../../support/terraform.ts";
import { Driver } from "../../support/terraform-driver.ts";

const [older, newer, installed] = [(await awsMirror("5.100.0"))!, (await awsMirror())!, (await installMoto())!];
const kubernetes = (await kubernetesMirror())!;

describe.skipIf(!older || !newer || !installed)("the AWS provider", () => {
  it("takes over what its last major version made without a change, and is told of a custom timeout", async () => {
    const { environment, stop } = await startMoto(installed);
    onTestFinished(async () => void (await stop()));
    const start = (mirror: string) =>
      Driver.configured(mirror, "aws", { region: "us-east-1", s3UsePathStyle: true }, { environment });
    const [before, after] = await Promise.all([start(older), start(newer)]);
    const resources: Record<string, ValueMap> = {
      "aws:ec2/vpc:Vpc": { cidrBlock: "10.0.0.0/16" },
      "aws:s3/bucketV2:BucketV2": {},
      "aws:ec2/securityGroup:SecurityGroup": {},
    };
    for (const [type, inputs] of Object.entries(resources)) {
      const made = await before.apply(type, inputs);
      // The second is as Pulumi would have stored it.
      for (const prior of [made, { ...made, private: undefined }]) {
        const { action, upgraded } = await after.plan(type, inputs, prior);
        expect([action, upgraded?.private?.writer], type).toEqual(["none", expect.stringContaining(AWS_VERSION)]);
      }
    }

    const request = after.request("aws:index:SecurityGroup", { name: "patient" });
    const context = { ...after.context, timeoutMs: 1_234_000 };
    const group = await after.provider.apply(request, await after.provider.plan(request, context), context);
    expect(atob(String(group.private?.bytes))).toContain('"create":1234000000000');
    expect(group.outputs.timeouts).toBeUndefined();
    expect((await after.plan(request.type, request.inputs, group)).action).toBe("none");
  });
});

describe.skipIf(!kubernetes)("values of the dynamic type", () => {
  it("cross to a real provider and back with their keys unchanged", async () => {
    const driver = await Driver.configured(kubernetes, "kubernetes", { host: "https://127.0.0.1:1" });
    const manifest = { apiVersion: "v1", kind: "X", metadata: { name: "a" }, spec: { a_b: [1, "x", { cD: 0.5 }] } };
    const { result } = await driver.invoke("kubernetes:functions:manifestEncode", { manifest });
    expect(result).toContain("cD: 0.5");
    expect(await driver.invoke("kubernetes:functions:manifestDecode", { manifest: result! })).toEqual({
      result: manifest,
    });
  });
});
