// Seeded module trees, written once for Plinth and once for OpenTofu.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { realProject } from "../../integration/yaml/support.ts";
import { testProject } from "../../support/cli.ts";
import { mirroredProvider, openTofu, providerMirror } from "../../support/terraform.ts";

const [mirror, tofu] = [(await providerMirror())!, (await openTofu())!];
const PACKAGES = ["random", "time"] as const;
const TYPES = { random: ["random:Pet", "random_pet"], time: ["time:Static", "time_static"] };

interface Tree {
  /** The packages for which it has the slot PACKAGE.slot. */
  slots: string[];
  /** For each slot of the callee, then each package's default: which of the caller's named providers, if any. */
  calls: { tree: Tree; picks: (number | null)[] }[];
}

const trees = (depth: number): fc.Arbitrary<Tree> =>
  fc.record({
    slots: fc.subarray([...PACKAGES]),
    calls:
      depth === 0
        ? fc.constant([])
        : fc.array(
            fc.record({ tree: trees(depth - 1), picks: fc.array(fc.option(fc.nat(9), { freq: 2 }), { minLength: 4 }) }),
            { minLength: 1, maxLength: 3 },
          ),
  });

/** Writes a module and those below it. `named` are its aliased providers: declared at the root, slots elsewhere. */
function write(files: Record<string, string>, folder: string, calls: Tree["calls"], named: string[]) {
  const isRoot = folder === "";
  const spell = (provider: string) => (isRoot ? `\${${provider.replace(".", "_")}}` : provider);
  const resources: Record<string, object> = {};
  const modules: Record<string, object> = {};
  const required = PACKAGES.map((name) => {
    const aliases = isRoot ? [] : named.filter((provider) => provider.startsWith(name));
    return `${name} = { source = "${mirroredProvider(mirror, name).address}", configuration_aliases = [${aliases}] }`;
  });
  const hcl = [`terraform {\nrequired_providers {\n${required.join("\n")}\n}\n}`];

  for (const provider of [...PACKAGES, ...named]) {
    const [name, alias] = provider.split(".") as [keyof typeof TYPES, string?];
    const key = `r_${provider.replace(".", "_")}`;
    resources[key] = { type: TYPES[name][0], options: alias && { provider: spell(provider) } };
    hcl.push(`resource "${TYPES[name][1]}" "${key}" {\n${alias ? `provider = ${provider}` : ""}\n}`);
    if (isRoot) hcl.push(`provider "${name}" {\n${alias ? `alias = "${alias}"` : ""}\n}`);
    if (isRoot && alias) resources[`${name}_${alias}`] = { type: `pulumi:providers:${name}` };
  }
  for (const [index, { tree, picks }] of calls.entries()) {
    const choose = (name: string, pick: number) => {
      const own = named.filter((provider) => provider.startsWith(name));
      return own[pick % own.length];
    };
    const slots = tree.slots.filter((name) => choose(name, 0)).map((name) => `${name}.slot`);
    const passed = [
      ...slots.map((slot, at) => [slot, choose(slot.split(".")[0]!, picks[at] ?? 0)]),
      ...PACKAGES.map((name, at) => [name, picks[at + 2] === null ? undefined : choose(name, picks[at + 2]!)]),
    ].filter(([, provider]) => provider) as [string, string][];
    const providers = Object.fromEntries(passed.map(([slot, provider]) => [slot, spell(provider)]));
    modules[`m${index}`] = { source: `./m${index}`, providers };
    const mapping = passed.length > 0 ? `providers = { ${passed.map((pair) => pair.join(" = "))} }` : "";
    hcl.push(`module "m${index}" {\nsource = "./m${index}"\n${mapping}\n}`);
    write(files, `${folder}m${index}/`, tree.calls, slots);
  }
  files[`${folder}main.tf`] = hcl.join("\n");
  files[folder + (isRoot ? "Main.yaml" : "module.yaml")] = JSON.stringify({
    ...(!isRoot && { providers: named }),
    resources,
    modules,
  });
}

describe.skipIf(!mirror || !tofu)("Plinth and OpenTofu", () => {
  test("give every resource of the same module trees the same provider", async () => {
    const files: Record<string, string> = {};
    const calls = fc.sample(trees(3), { seed: 11, numRuns: 3 }).flatMap((tree) => tree.calls);
    write(files, "", calls, ["random.a", "random.b", "time.a", "time.b"]);

    const packages = PACKAGES.map((name) => `${name}: { terraform: hashicorp/${name} }`);
    const stack = await realProject(`packages: { ${packages} }`, files, { PLINTH_PROVIDER_MIRROR: mirror }).open();
    await stack.up({ skipPreview: true });
    const ours = (await stack.resources())
      .filter(({ kind }) => kind === "custom")
      .map(({ name, provider }) => [name, /:(\w+)::(?:default.*|\w+_(\w+))$/.exec(provider!)!.slice(1).join(".")]);

    const other = testProject(files, { TF_CLI_CONFIG_FILE: "/dev/null" });
    for (const args of [
      ["init", `-plugin-dir=${mirror}`],
      ["apply", "-auto-approve"],
    ]) {
      const { code, output } = await other.spawn(tofu, args).done;
      expect(code, output).toBe(0);
    }
    const theirs = JSON.parse(other.read("terraform.tfstate")).resources.map(
      ({ module = "", name, provider }: Record<string, string>) => [
        [...(module.match(/m\d/g) ?? []), name].join("-"),
        /^provider.*\/(\w+)"\](?:\.(\w+))?$/.exec(provider!)!.slice(1).join("."),
      ],
    );

    expect(Object.fromEntries(ours)).toEqual(Object.fromEntries(theirs));
    const nested = ours.filter(([name]) => name!.split("-").length > 2);
    expect(new Set(nested.map(([, provider]) => provider)).size).toBe(6);
  });
});
