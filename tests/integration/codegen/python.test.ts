import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { pythonBindings } from "../../../src/codegen/python/index.ts";
import { GeneratedFolder } from "../../../src/packages/bindings/generated-folder.ts";
import { awkwardSchema } from "../../support/awkward-schema.ts";
import { pulumiPython } from "../../support/pulumi.ts";
import { cache, exec, virtualenv } from "../../support/tools.ts";

const [sdk, checker] = await Promise.all([pulumiPython(), virtualenv("mypy", ["mypy==2.5.0"])]);

describe.skipIf(!sdk || !checker)("Python bindings", () => {
  const cwd = mkdtempSync(join(tmpdir(), "plinth-python-bindings-"));
  const python = join(sdk ?? "", "bin", "python");
  beforeAll(() =>
    new GeneratedFolder(join(cwd, "plinth_odd")).write(pythonBindings(awkwardSchema, { fillsInForPlugin: true }), ""),
  );
  afterAll(() => rmSync(cwd, { recursive: true }));

  test("pass a strict type check, which finds exactly a program's mistakes", async () => {
    const program = `import pulumi
import plinth_odd as odd
server = odd.Server("a", size="small", ingress_rules=[{"from_port": 80}], tree={"leaf_name": "a", "sub_trees": []})
address: pulumi.Output[str] = odd.net.Cluster("c", node_count=1).get_address(port_name=server.public_ip).apply(lambda r: r.full_address)
port: int = odd.get_image(os_name="linux").first_rule.from_port
odd.Server("b", size="small", tagz={})  # wrong
odd.Server("b")  # wrong
odd.Server("b", size="huge")  # wrong
odd.Server("b", size="small", ingress_rules=[{"form_port": 80}])  # wrong
odd.net.Cluster("c", node_count=server.cpu_count)  # wrong
odd.get_image(os_name="linux").imageid  # wrong
server.public_ipp  # wrong
odd.Sever  # wrong
`;
    writeFileSync(join(cwd, "typed.py"), program);
    const flags = ["--strict", "--python-executable", python, "--cache-dir", join(cache, "mypy-cache")];
    const { stdout } = await exec(join(checker!, "bin", "mypy"), [...flags, "typed.py", "plinth_odd"], { cwd }).catch(
      (error) => error,
    );
    const found = new Set([...stdout.matchAll(/^(\S+:\d+): error/gm)].map(([, place]) => place));
    const wrong = program
      .split("\n")
      .flatMap((line, index) => (line.endsWith("# wrong") ? [`typed.py:${index + 1}`] : []));
    expect([...found], stdout).toEqual(wrong);
  });

  test("load lazily, and translate names both ways but not the keys of maps", async () => {
    writeFileSync(
      join(cwd, "run.py"),
      `import asyncio, json, sys
import pulumi
import plinth_odd as odd

seen = {"loaded": sorted(name for name in sys.modules if name.startswith("plinth_odd."))}

class Mocks(pulumi.runtime.Mocks):
    def new_resource(self, args):
        seen[args.name] = {"type": args.typ, "inputs": args.inputs, "id": args.resource_id}
        return "id-1", {**args.inputs, "cpuCount": 2}
    def call(self, args):
        seen[args.token] = args.args
        return {"imageId": "i-1", "firstRule": {"fromPort": 22}}

asyncio.set_event_loop(asyncio.new_event_loop())
pulumi.runtime.set_mocks(Mocks(), preview=False)

@pulumi.runtime.test
def program():
    rule = odd.get_image(os_name="linux", rules=[{"from_port": 1}]).first_rule
    server = odd.Server(
        "web", size="small", password="pw", tags={"cost_center": "a"}, either=[{"from_port": 3}],
        ingress_rules=[rule, pulumi.Output.from_input({"from_port": 80, "values": {"snake_key": "b"}})],
        by_zone={"eu_west": {"from_port": 2}}, tree={"leaf_name": "a", "sub_trees": [{"leaf_name": "b"}]},
    )
    try:
        odd.Server("bad", size="small", ingress_rules=[{"form_port": 1}])
    except TypeError as error:
        seen["error"] = str(error)
    seen["names"] = len([getattr(odd, name) for name in dir(odd)])
    return pulumi.Output.all(
        repr(rule.from_port), server.cpu_count.apply(repr), server.ingress_rules[1].values, server.tree.sub_trees[0].leaf_name,
        odd.get_image_output(os_name=server.size).image_id,
        odd.Everything("all", class_="a", lambda_="b", self_="c", foo_bar="d", foo_bar_="e", locals="f").lambda_,
        odd.Server.get("old", "id-0").cpu_count, odd.Provider("west", region="w").region,
    ).apply(lambda values: seen.update(outputs=values))

program()
print(json.dumps(seen))
`,
    );
    const seen = JSON.parse((await exec(python, ["-W", "error::SyntaxWarning", "run.py"], { cwd })).stdout);
    expect(seen.loaded).toEqual(["plinth_odd._runtime"]);
    expect(seen.web.inputs).toEqual({
      size: "small",
      flavour: "plain",
      password: { "4dabf18193072939515e22adb298388d": expect.any(String), value: "pw" },
      tags: { cost_center: "a" },
      either: [{ fromPort: 3 }],
      ingressRules: [{ fromPort: 22 }, { fromPort: 80, values: { snake_key: "b" } }],
      byZone: { eu_west: { fromPort: 2 } },
      tree: { leafName: "a", subTrees: [{ leafName: "b" }] },
    });
    expect(seen.all.inputs).toEqual({ class: "a", lambda: "b", self: "c", fooBar: "d", foo_bar: "e", locals: "f" });
    expect(seen.old).toEqual({ type: "odd:index:Server", inputs: {}, id: "id-0" });
    expect(seen.west.type).toBe("pulumi:providers:odd");
    expect(seen["odd:index:getImage"]).toEqual({ osName: "small" });
    expect(seen.outputs).toEqual(["22", "2", { snake_key: "b" }, "b", "i-1", "b", 2, "w"]);
    expect(seen.error).toBe(
      "odd:index:Server: ingress_rules[0] has no property 'form_port'. Did you mean 'from_port'?",
    );
  });
});
