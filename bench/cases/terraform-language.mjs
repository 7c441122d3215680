// The same .tf files under Plinth and under OpenTofu, each with its defaults.
import { folder, importTypeScript, interleave, plinth, scaled, timed } from "../harness.mjs";
import { side, tools } from "../opentofu.mjs";

const UP = [
  ["up", "--yes"],
  ["apply", "-auto-approve"],
];
const PLAN = [["preview"], ["plan"]];
const ratio = ["OpenTofu", "Plinth"];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("\n");

async function contenders(provider, mirror, files, env = {}) {
  const tofu = await tools.openTofu();
  if (!mirror || !tofu) throw new Error("the provider or OpenTofu could not be installed");
  const source = tools.mirroredProvider(mirror, provider).address;
  const required = `terraform {\n  required_providers {\n    ${provider} = { source = "${source}" }\n  }\n}`;
  const all = { ...files, "versions.tf": required, "module/versions.tf": required };
  const ourEnv = { ...env, PLINTH_PROVIDER_MIRROR: mirror, PLINTH_PROVIDER_REGISTRY: "off" };
  const ours = side(folder({ ...all, "plinth.yaml": "name: bench\nruntime: terraform\n" }), (args, cwd) =>
    plinth(args, { cwd, env: ourEnv }),
  );
  const theirs = side(folder(all), (args, cwd) => timed(tofu, args, { cwd, env }));
  await ours.run(["install"]);
  await theirs.run(["init", `-plugin-dir=${mirror}`]);
  const measure = ([our, their], rounds) =>
    interleave({ Plinth: () => ours.runInCopy(our), OpenTofu: () => theirs.runInCopy(their) }, rounds);
  return { ours, theirs, measure };
}

/** Ten resources in each module instance, with dependencies inside it and on the root. */
const modules = (count) => ({
  "main.tf": `
    resource "random_id" "seed" { byte_length = 4 }
    module "part" {
      source   = "./module"
      for_each = toset([${times(count, (index) => `"part-${index}",`)}])
      name     = "\${random_id.seed.hex}-\${each.key}"
    }
    output "parts" { value = { for key, part in module.part : key => part.summary } }`,
  "module/main.tf": `
    variable "name" { type = string }
    locals { tags = { name = var.name, owner = "bench" } }
    resource "random_pet" "base" { keepers = local.tags }
    resource "random_id" "item" {
      count       = 8
      byte_length = 8
      keepers     = merge(local.tags, { base = random_pet.base.id, index = count.index })
    }
    resource "random_pet" "summary" { keepers = { items = join(",", random_id.item[*].hex) } }
    output "summary" { value = random_pet.summary.id }`,
});

/** The shape of the public VPC module: many variables, outputs and blocks, of which most have no instances. */
const network = {
  "main.tf": `
    provider "aws" { region = "us-east-1" }
    module "network" {
      source = "./module"
      ${times(7, (tier) => `cidrs_${tier} = [for zone in range(3) : cidrsubnet("10.0.0.0/16", 8, ${tier * 4} + zone)]`)}
    }`,
  "module/main.tf": `
    resource "aws_vpc" "this" { cidr_block = "10.0.0.0/16" }
    ${times(
      20,
      (tier) => `
      variable "cidrs_${tier}" { default = [] }
      ${times(11, (index) => `variable "tags_${tier}_${index}" { default = { Tier = "${tier}" } }`)}
      locals { count_${tier} = length(var.cidrs_${tier}) }
      ${["subnet", "route_table", "network_acl"]
        .map(
          (type) => `
        resource "aws_${type}" "tier_${tier}" {
          count  = local.count_${tier}
          vpc_id = aws_vpc.this.id
          ${type === "subnet" ? `cidr_block = element(var.cidrs_${tier}, count.index)` : ""}
          tags = merge({ Name = format("%s-%d", "${type}", count.index) }, var.tags_${tier}_0, var.tags_${tier}_1)
        }
        output "${type}_ids_${tier}" { value = aws_${type}.tier_${tier}[*].id }
        output "${type}_arn_${tier}" { value = try(aws_${type}.tier_${tier}[0].arn, null) }`,
        )
        .join("\n")}
      resource "aws_route_table_association" "tier_${tier}" {
        count          = local.count_${tier}
        subnet_id      = element(aws_subnet.tier_${tier}[*].id, count.index)
        route_table_id = element(aws_route_table.tier_${tier}[*].id, count.index)
      }`,
    )}`,
};

export default async function* () {
  const mirror = await tools.providerMirror();
  const [few, many] = [scaled(100), scaled(1000)];
  const small = await contenders("random", mirror, modules(few));
  const large = await contenders("random", mirror, modules(many));
  const sizes = (args) =>
    interleave({
      [`${few * 10} resources`]: () => small.ours.runInCopy(args),
      [`${many * 10} resources`]: () => large.ours.runInCopy(args),
    });
  const linear = { ratio: [`${many * 10} resources`, `${few * 10} resources`], atMost: 12 };
  const title = `${few * 10} resources in ${few} module instances`;

  await small.ours.runInCopy(PLAN[0]);
  yield { title: `Create ${title}`, measured: await small.measure(UP), ratio, atLeast: 2.5 };
  yield { title: "Create ten times as many", measured: await sizes(UP[0]), ...linear };
  await Promise.all([small.ours.run(UP[0]), small.theirs.run(UP[1]), large.ours.run(UP[0])]);
  yield { title: `Apply ${title} again`, measured: await small.measure(UP), ratio, atLeast: 2.5 };
  yield { title: "Apply ten times as many again", measured: await sizes(UP[0]), ...linear };

  const { installMoto, startMoto } = await importTypeScript("tests/support/moto.ts");
  const moto = await startMoto(await installMoto());
  try {
    const { measure } = await contenders("aws", await tools.awsMirror(), network, moto.environment);
    await measure(PLAN, 1);
    yield {
      title: "Plan a module of the size of the public VPC module",
      measured: await measure(PLAN),
      ratio,
      atLeast: 3,
    };
  } finally {
    await moto.stop();
  }
}
