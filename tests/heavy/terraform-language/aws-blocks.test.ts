import { expect, test } from "vitest";
import { testProject } from "../../support/cli.ts";
import { awsMirror } from "../../support/terraform.ts";

const mirror = await awsMirror();

const NATIVE = `resource "aws_route_table" "partial" {
  vpc_id = "vpc-1"
  route  = [{ cidr_block = "10.0.0.0/8", gateway_id = "igw-1" }]
}
resource "aws_route_table" "blocks" {
  vpc_id = "vpc-1"
  dynamic "route" {
    for_each = ["10.0.0.0/8"]
    content {
      cidr_block = route.value
      gateway_id = "igw-1"
    }
  }
  timeouts { create = "1m" }
}
resource "aws_route_table" "empty" {
  vpc_id = "vpc-1"
  route  = []
}
`;
const JSON_SYNTAX = {
  resource: {
    aws_security_group: {
      json: { ingress: [{ from_port: 1, to_port: 1, protocol: "tcp", cidr_blocks: null }], egress: [] },
    },
  },
};

test.skipIf(!mirror)("a set of objects may leave members out as blocks, and not as an argument", async () => {
  const files = { "main.tf": NATIVE, "more.tf.json": JSON.stringify(JSON_SYNTAX) };
  const { stdout } = await testProject(files, { PLINTH_PROVIDER_MIRROR: mirror }).run(["validate", "--json"]);
  expect(JSON.parse(stdout).diagnostics).toMatchObject([
    { message: expect.stringContaining('the argument "route" is not valid'), source: { line: 3 } },
  ]);
});
