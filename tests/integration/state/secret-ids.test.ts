// Secrets in the places that cannot carry a mark: IDs, references, and what a provider derives from them.
import { CustomResource, log } from "plinth";
import { type EngineEvent, Stack } from "plinth/api";
import { describe, expect, test } from "vitest";
import { providerMirror } from "../../support/terraform.ts";
import { sandbox, world } from "../api/world.ts";

const mirror = await providerMirror();
const CANARY = "canary-5e1f09ab";

function randomStacks() {
  const box = sandbox();
  const events: EngineEvent[] = [];
  const open = (program: () => unknown, stack = "dev") =>
    Stack.inline({
      ...{ name: "shop", stack, program, directory: box.directory },
      packages: { random: { terraform: "hashicorp/random" } },
      ...box.host({ PLINTH_PROVIDER_MIRROR: mirror!, PLINTH_PROVIDER_REGISTRY: "off" }),
    });
  const watched = { onEvent: (event: EngineEvent) => void events.push(event) };
  const leaks = async (stack: Stack) => {
    const shown = {
      events,
      export: await stack.export(),
      list: await stack.resources(),
      history: await stack.history(),
    };
    const files = box.filesHolding(CANARY);
    return [
      ...files,
      ...Object.entries(shown).flatMap(([name, what]) => (JSON.stringify(what).includes(CANARY) ? name : [])),
    ];
  };
  return { ...box, open, watched, leaks };
}

describe.skipIf(!mirror)("with the real random provider", () => {
  test("a password that is imported by its own text is in no file, event or export", async () => {
    const { open, watched, leaks } = randomStacks();
    const stack = await open(() => {});
    const resources = [{ type: "random:index:Password", name: "word", id: CANARY }];
    const { code } = await stack.import({ resources, message: `import ${CANARY}`, ...watched });
    expect([await leaks(stack), code.includes(CANARY)]).toEqual([[], false]);
  });

  test("the import option is sealed in a saved plan and in the state, and still counts as unchanged", async () => {
    const { open, watched, leaks, path } = randomStacks();
    const stack = await open(
      () => void new CustomResource("random:index:Password", "word", { length: CANARY.length }, { import: CANARY }),
    );
    await stack.preview({ savePlan: path("plan.json"), ...watched });
    await stack.up({ plan: path("plan.json"), ...watched });
    await stack.project.importStack("dev", await stack.export());
    expect([(await stack.up(watched)).changed, await leaks(stack)]).toEqual([false, []]);
  });
});

test("a stack without secrets still needs no key", async () => {
  const shop = world();
  await shop.up(() => void new shop.cloud.Thing("a", { value: "password" }), { message: "first" });
  expect(shop.list().filter((name) => name.includes("keys/"))).toEqual([]);
});

test("a passphrase that reaches a message is redacted", async () => {
  const shop = world();
  const stack = await shop.stack(() => log.warn(`it is ${CANARY}`), shop.host({ PLINTH_CONFIG_PASSPHRASE: CANARY }));
  expect((await stack.preview()).diagnostics).toMatchObject([{ message: "it is [secret]" }]);
});
