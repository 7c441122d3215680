import { expect, test } from "vitest";
import type { Urn } from "../../../src/model/urn.ts";
import { ResourceRef, secretOf } from "../../../src/model/value.ts";
import { encodeProperties } from "../../../src/protocols/pulumi/encode.ts";
import { decodeRemediated } from "../../../src/runtimes/policy/messages.ts";
import { isPulumiToken } from "../../../src/runtimes/policy/tokens.ts";

test.each([
  ["pulumi", "command:local:Command", false],
  ["builtin", "kubernetes:apps/v1:Deployment", false],
  ["terraform", "aws:s3/bucket:Bucket", false],
  ["terraform", "aws:index:S3Bucket", true],
  ["terraform", "hashicorp/aws:tf:aws_s3_bucket", true],
  ["builtin", "local:index:File", true],
  ["module", "acme:store/shelf:Shelf", true],
] as const)(
  "whether a %s provider's %s counts as a token other than Pulumi's is %s",
  (implementation, type, isOther) => {
    expect(isPulumiToken(type, implementation)).toBe(!isOther);
  },
);

test("a remediation keeps the references that it did not change, though the pack saw only their IDs", () => {
  const network = new ResourceRef("urn:pulumi:dev::app::a:index:Network::main" as Urn, "net-1");
  const inputs = { spec: { networks: [network], size: 1 }, key: secretOf("hunter2"), dropped: true };
  const returned = { spec: { networks: ["net-1", "net-2"], size: 2 }, key: secretOf("hunter2") };
  expect(decodeRemediated(encodeProperties(returned, { secrets: true, resources: false }), inputs)).toEqual({
    spec: { networks: [network, "net-2"], size: 2 },
    key: secretOf("hunter2"),
  });
});
