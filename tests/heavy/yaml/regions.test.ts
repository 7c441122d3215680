import { describe, expect, onTestFinished, test } from "vitest";
import { realProject } from "../../integration/yaml/support.ts";
import { installMoto, startMoto } from "../../support/moto.ts";
import { awsMirror } from "../../support/terraform.ts";

const [mirror, installed] = [await awsMirror(), await installMoto()];

describe.skipIf(!mirror || !installed)("a module with two AWS providers, on an emulator", () => {
  test("has its resources in their regions", async () => {
    const moto = await startMoto(installed!);
    onTestFinished(async () => void (await moto.stop()));
    /** Asks the emulator itself, which takes the region from the signature's scope. */
    const networksIn = async (region: string) => {
      const authorization = `AWS4-HMAC-SHA256 Credential=test/20200101/${region}/ec2/aws4_request, Signature=0`;
      const body = new URLSearchParams({ Action: "DescribeVpcs", Version: "2016-11-15" });
      const response = await fetch(moto.url, { method: "POST", headers: { authorization }, body });
      return [...new Set((await response.text()).match(/10\.\d\.0\.0/g))].sort();
    };
    const { open, write } = realProject(
      "packages: { aws: { terraform: hashicorp/aws } }",
      {
        "Main.yaml": `
          resources:
            west: { type: "pulumi:providers:aws", properties: { region: us-west-2 } }
            east: { type: "pulumi:providers:aws", properties: { region: eu-central-1 } }
          modules:
            app: { source: ./app, providers: { aws: "\${west}", aws.replica: "\${east}" } }
          outputs: { region: "\${app.region}" }`,
        "app/module.yaml": `
          providers: [aws.replica]
          resources:
            main: { type: "aws:ec2:Vpc", properties: { cidrBlock: 10.1.0.0/16 } }
            copy: { type: "aws:Vpc", properties: { cidrBlock: 10.2.0.0/16 }, options: { provider: aws.replica } }
          modules:
            spare: { source: ./spare, providers: { aws: aws.replica } }
          outputs:
            region: { fn::invoke: { function: "aws:getRegion", return: region } }`,
        "app/spare/module.yaml": 'resources: { vpc: { type: "aws:Vpc", properties: { cidrBlock: 10.3.0.0/16 } } }',
      },
      { PLINTH_PROVIDER_MIRROR: mirror, ...moto.environment },
    );
    const stack = await open();
    const regions = () => Promise.all(["us-west-2", "eu-central-1", "us-east-1"].map(networksIn));
    expect((await stack.up()).outputs).toEqual({ region: "us-west-2" });
    expect(await regions()).toEqual([["10.1.0.0"], ["10.2.0.0", "10.3.0.0"], []]);
    write({ "Main.yaml": "" });
    await stack.up();
    expect(await regions()).toEqual([[], [], []]);
  });
});
