// No SDK hands a hook's options to the program yet, so they are read with the stubs of Pulumi's Node SDK.
import { createRequire } from "node:module";
import { expect, onTestFinished, test } from "vitest";
import { CallbacksDefinition } from "../../../src/protocols/pulumi/gen/callback.ts";
import { RegisterHookRequest } from "../../../src/protocols/pulumi/gen/monitor.ts";
import { resourceHookOf } from "../../../src/protocols/pulumi/monitor/hooks.ts";
import { implement, serve } from "../../../src/protocols/pulumi/rpc-server.ts";
import { TestStack, THING } from "../../support/engine.ts";

const pb = createRequire(import.meta.resolve("@pulumi/pulumi"))("./proto/resource_pb");

test("a hook is sent the options that its resource had and has", async () => {
  const requests: { oldOptions?: object; newOptions?: object }[] = [];
  const invoke = ({ request }: { request: Uint8Array }) => {
    requests.push(pb.ResourceHookRequest.deserializeBinary(request).toObject());
    return {};
  };
  const server = await serve([implement(CallbacksDefinition, { invoke })], "loopback");
  onTestFinished(() => server.close());
  const hook = resourceHookOf(RegisterHookRequest.fromPartial({ name: "h", callback: { target: server.address } }));
  const hooks = { beforeCreate: ["h"], beforeUpdate: ["h"], afterDelete: ["h"] };

  const stack = new TestStack();
  const urn = (type: string, name: string) => expect.stringContaining(`::${type}::${name}`);
  for (const size of [1, 2, undefined]) {
    await stack.up(async (p) => {
      p.monitor.registerHook?.(hook);
      const dependsOn = [(await p.thing("base", {})).urn];
      const options = size === 1 ? { protect: true, ignoreChanges: ["tags"] } : { customTimeouts: { delete: "2m" } };
      if (size) await p.thing("a", { size }, { hooks, dependsOn, ...options });
    });
  }

  const common = {
    dependsOnList: [urn(THING, "base")],
    parent: urn("pulumi:pulumi:Stack", ""),
    provider: expect.stringMatching(/::pulumi:providers:cloud::default::[\w-]{36}$/),
    hooks: { beforeCreateList: ["h"], afterDeleteList: ["h"] },
  };
  const first = { ...common, protect: true, ignoreChangesList: ["tags"] };
  const second = { ...common, protect: false, ignoreChangesList: [], customTimeouts: { pb_delete: "120s" } };
  expect(requests).toMatchObject([
    { oldOptions: undefined, newOptions: first },
    { oldOptions: first, newOptions: second },
    { oldOptions: second, newOptions: undefined },
  ]);
});
