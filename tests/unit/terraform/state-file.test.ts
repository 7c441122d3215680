import { describe, expect, it } from "vitest";
import { readStoredObjects } from "../../../src/importers/terraform/stored-objects.ts";
import { reveal } from "../../../src/model/secrecy.ts";

const resource = (changes: object = {}, instance: object = {}) => ({
  mode: "managed",
  type: "aws_subnet",
  name: "main",
  provider: 'provider["registry.opentofu.org/hashicorp/aws"]',
  instances: [{ attributes: { id: "s" }, ...instance }],
  ...changes,
});
const stateOf = (...resources: object[]) => JSON.stringify({ version: 4, resources });

describe("a Terraform state file", () => {
  it("gives each instance its address, provider and dependencies, and leaves data sources out", () => {
    const inModule = resource(
      { module: 'module.net["a.b"].module.zone', provider: 'module.net.provider["example.com/acme/aws"].west' },
      { index_key: 0, dependencies: ["aws_vpc.main"], private: "aGk=", schema_version: 1 },
    );
    const { objects } = readStoredObjects(`\uFEFF${stateOf(inModule, resource({ mode: "data" }))}\r\n`, "f");
    expect(objects).toMatchObject([
      {
        address: 'module.net["a.b"].module.zone.aws_subnet.main[0]',
        resource: "module.net.module.zone.aws_subnet.main",
        labels: ["net", "a.b", "zone", "main", "0"],
        provider: { source: "example.com/acme/aws", labels: ["net", "west"] },
        dependencies: ["aws_vpc.main"],
        private: Buffer.from("hi"),
        schemaVersion: 1,
      },
    ]);
  });

  it("gives its outputs as they are, with every digit", () => {
    const output = '{"type":["object",{"big_one":"number"}],"value":{"big_one":7227701560655103597},"sensitive":true}';
    const { outputs } = readStoredObjects(`{"version":4,"outputs":{"o":${output}}}`, "f");
    expect(JSON.stringify(outputs)).toBe('{"o":"[secret]"}');
    expect(reveal(outputs)).toEqual({ o: { big_one: 7227701560655103597n } });
  });

  it.each([
    ["", "not valid JSON"],
    ["[]", "not a Terraform state"],
    ['{"version":3,"deployment":{}}', "not a Terraform state"],
    ['{"version":3,"serial":1}', "format 3, not 4"],
    ['{"encrypted_data":"abc"}', "the state is encrypted"],
    ['{"version":4,"resources":[1]}', "`resources` is not a list of objects"],
    [`{"version":4,"x":${"[".repeat(300)}${"]".repeat(300)}}`, "nested more than 200 levels"],
    [stateOf(resource({}, { attributes: undefined })), "aws_subnet.main has no attributes"],
    [stateOf(resource({ provider: "provider.aws" })), "names no provider"],
  ])("is refused, case %#", (text, message) => {
    expect(() => readStoredObjects(text, "f")).toThrow(message);
  });
});
