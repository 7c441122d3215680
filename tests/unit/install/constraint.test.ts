import { expect, test } from "vitest";
import { compatibleWith, parseConstraint } from "../../../src/protocols/terraform/constraint.ts";
import { formatAddress, parseAddress } from "../../../src/protocols/terraform/provider-source.ts";

const versions = ["0.9.0", "1.0.0", "1.0.4", "1.0.10", "1.1.0", "1.2.0-beta1", "1.10.0", "2.0.0"];

test.each([
  ["", "0.9.0 1.0.0 1.0.4 1.0.10 1.1.0 1.10.0 2.0.0"],
  ["1.0.4", "1.0.4"],
  ["= v1.1", "1.1.0"],
  ["~> 1.0.4", "1.0.4 1.0.10"],
  ["~>1.1", "1.1.0 1.10.0"],
  ["~> 1", "1.0.0 1.0.4 1.0.10 1.1.0 1.10.0"],
  ["> 1.0.4, <= 2, != 1.1.0", "1.0.10 1.10.0 2.0.0"],
  ["1.2.0-beta1", "1.2.0-beta1"],
  [">= 1.2.0-beta1", "1.10.0 2.0.0"],
])("the constraint %j allows %s", (constraint, allowed) => {
  expect(versions.filter(parseConstraint(constraint)).join(" ")).toBe(allowed);
});

test.each(["^1.0", "1.x", "latest", ">= 1 < 2", "1.0,", "=> 1", "1.2.3.4"])("%j is refused as a constraint", (text) => {
  expect(() => parseConstraint(text)).toThrow(/not a version constraint/);
});

test("the default constraint stops before the next release that may break", () => {
  expect(["6.46.0", "0.14.2", "2.0.0-rc1"].map(compatibleWith)).toEqual(["~> 6.46", "~> 0.14.2", "2.0.0-rc1"]);
});

test.each([
  ["aws", "registry.opentofu.org/hashicorp/aws"],
  ["Mastercard/RestAPI", "registry.opentofu.org/mastercard/restapi"],
  ["example.com:8443/acme/google-beta", "example.com:8443/acme/google-beta"],
])("the address %s is %s", (text, full) => {
  expect(formatAddress(parseAddress(text))).toBe(full);
});

test.each(["", "../a/b", "a/../b", "a/b/c/d", "https://example.com/a/b", "a b/c", "hashicorp/terraform-provider-aws"])(
  "%j is refused as an address",
  (text) => {
    expect(() => parseAddress(text)).toThrow(/not the (address|provider)/);
  },
);
