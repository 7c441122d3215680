// What ten AWS types add to the time that the compiler, and so the editor, takes over a program.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { folder, importTypeScript, interleave, plinth, timed } from "../harness.mjs";

const repository = fileURLToPath(new URL("../..", import.meta.url));

const RESOURCES = {
  Vpc: '{ cidrBlock: "10.0.0.0/16" }',
  Subnet: '{ vpcId: myVpc.id, cidrBlock: "10.0.1.0/24" }',
  SecurityGroup: '{ vpcId: myVpc.id, description: "web" }',
  Instance: '{ ami: "ami-1", instanceType: "t3.micro", subnetId: mySubnet.id, rootBlockDevice: { volumeSize: 20 } }',
  IamRole: '{ assumeRolePolicy: "{}" }',
  S3Bucket: "{ tags: { role: myIamRole.arn } }",
  SqsQueue: "{ delaySeconds: 5 }",
  DynamodbTable: '{ name: "t", hashKey: "id", attributes: [{ name: "id", type: "S" }] }',
  LambdaFunction: '{ functionName: "f", role: myIamRole.arn, environment: { variables: { QUEUE: mySqsQueue.url } } }',
  EksCluster: '{ name: "c", roleArn: myIamRole.arn, vpcConfig: { subnetIds: [mySubnet.id] } }',
};

const PROGRAM = [
  ...Object.keys(RESOURCES).map((type) => `import { ${type} } from "#aws/${type}";`),
  ...Object.entries(RESOURCES).map(([type, args]) => `export const my${type} = new ${type}("a", ${args});`),
].join("\n");

function project(program) {
  const cwd = folder({
    "plinth.yaml": "name: bench\n",
    "index.ts": program,
    "tsconfig.json": readFileSync(join(repository, "templates/aws/tsconfig.json")),
  });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(repository, join(cwd, "node_modules/plinth"));
  return cwd;
}

export default async function* () {
  const { awsMirror } = await importTypeScript("tests/support/terraform.ts");
  const [full, empty] = [project(PROGRAM), project("export {};\n")];
  const env = { PLINTH_PROVIDER_MIRROR: await awsMirror(), PLINTH_PROVIDER_REGISTRY: "off" };
  await plinth(["add", "hashicorp/aws"], { cwd: full, env });
  const check = (cwd) => () => timed(join(repository, "node_modules/.bin/tsc"), [], { cwd });
  yield {
    title: "Type-check a program",
    measured: await interleave({ "10 AWS types": check(full), empty: check(empty) }),
    ratio: ["10 AWS types", "empty"],
    atMost: 3,
  };
}
