// What the engine relies on in every `Provider`, whatever implements it.
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import type { Plan, ProviderPackage, ResourceState } from "../../src/model/provider.ts";
import { reveal } from "../../src/model/secrecy.ts";
import { isMap, isSecret, secretOf, UNKNOWN, type Value, type ValueMap } from "../../src/model/value.ts";
import { decodeMap, encodeMap, openTransit, TRANSIT } from "../../src/model/value-json.ts";
import { containsSecret, containsUnknown, equivalent } from "../../src/model/value-walk.ts";
import { failureOf, ProviderDriver } from "./provider-driver.ts";

/** One resource type to try. Tests that need an optional part are left out without it. */
export interface ContractSubject {
  open(): ProviderPackage | Promise<ProviderPackage>;
  /** A function, if it depends on a server that a `beforeAll` starts. */
  config?: ValueMap | (() => ValueMap);
  type: string;
  /** Valid inputs. Each test deletes what it made, so they may name one fixed object. */
  inputs: ValueMap;
  /** Laid over `inputs`: a change that is made in place. */
  update?: ValueMap;
  /** Laid over `inputs`: a change that replaces the resource. */
  replace?: ValueMap;
  /** Laid over `inputs`: something that `plan` refuses. */
  invalid?: ValueMap;
  /** An input that holds a distinctive text of 8 characters or more. It is sent as a secret. */
  secretInput?: string;
  /** `read` really looks, so it sees that a deleted object is gone. */
  seesDeletion?: boolean;
  /** The ID to import a made object by, if the type can be imported. */
  importId?(state: ResourceState): string;
  /** An ID of the right form that no object has. */
  missingId?: string;
  /** A function, and some of what it returns. */
  invoke?: { token: string; args: ValueMap; result: ValueMap };
  /** False for a package whose `schema()` is `undefined`. */
  hasSchema?: boolean;
}

export function providerContract(title: string, subject: ContractSubject) {
  const { type, inputs } = subject;
  const config = () => (typeof subject.config === "function" ? subject.config() : (subject.config ?? {}));
  const when = <T>(part: T, name: string, body: (part: NonNullable<T>) => Promise<void>) => {
    if (part) test(name, () => body(part));
  };

  describe(`${title} keeps the provider contract`, () => {
    let providerPackage: ProviderPackage;
    let driver: ProviderDriver;
    let resource: ReturnType<ProviderDriver["resource"]>;
    let live: ResourceState | undefined;

    const create = async (given = inputs) => {
      live = throughState(await resource.apply(given));
      return live;
    };
    const withOther = async (body: (other: ProviderDriver) => Promise<void>) => {
      const other = new ProviderDriver(providerPackage);
      await body(other).finally(() => other.provider.close());
    };
    // Each run of the engine has an instance of its own, which knows only what was stored.
    const nextRun = async () => {
      await driver?.provider.close();
      driver = await new ProviderDriver(providerPackage).configure(config());
      resource = driver.resource(type);
    };

    beforeAll(async () => {
      providerPackage = await subject.open();
      await nextRun();
    });
    afterEach(async () => {
      const made = live;
      live = undefined;
      if (made) await nextRun().then(() => resource.delete(made));
    });
    afterAll(() => driver?.provider.close());

    test("checked config is accepted again as it is, and reaches the same place", () =>
      withOther(async (other) => {
        const checked = await other.checkConfig(config());
        expect(reveal(await other.checkConfig(checked))).toEqual(reveal(checked));
        expect(await other.diffConfig(config(), config())).toBe("same");
      }));

    when(subject.hasSchema ?? true, "the schema is there without configuring, and knows the type", () =>
      withOther(async ({ provider }) => {
        const schema = await provider.schema();
        expect(schema?.resource(type)?.component).toBe(false);
        expect(schema?.resource(`${type}NoSuchThing`)).toBeUndefined();
      }),
    );

    test("an instance that was never used can be cancelled and closed", async () => {
      const { provider } = new ProviderDriver(providerPackage);
      await expect(provider.cancel()).resolves.toBeUndefined();
      await expect(provider.close()).resolves.toBeUndefined();
    });

    test("a create gives an ID and known outputs, which are those that its preview showed", async () => {
      const previewed = await resource.preview(inputs);
      expect(previewed.action).toBe("create");
      const state = await create();
      expect(state.id).toMatch(/./);
      expect(containsUnknown([state.inputs, state.outputs])).toBe(false);
      expectAsPreviewed(previewed, state);
    });

    test("the same request is planned the same way twice", async () => {
      const [first, second] = [await resource.preview(inputs), await resource.preview(inputs)];
      expect(reveal(second.inputs)).toEqual(reveal(first.inputs));
    });

    test("unknown inputs can be previewed", async () => {
      const unknown = Object.fromEntries(Object.keys(inputs).map((name) => [name, UNKNOWN]));
      const plan = await resource.preview(unknown);
      expect(plan.action).toBe("create");
      expect(containsUnknown(plan.inputs)).toBe(Object.keys(inputs).length > 0);
    });

    test("a later run with the same inputs changes nothing, before and after a refresh", async () => {
      const state = await create();
      await nextRun();
      expect((await resource.plan(inputs, state)).action).toBe("none");
      const refreshed = await resource.read(state);
      expect(refreshed?.id).toBe(state.id);
      expect((await resource.plan(inputs, refreshed)).action).toBe("none");
    });

    when(
      subject.update,
      "an update is made in place, as previewed, and then there is nothing to do",
      async (change) => {
        const prior = await create();
        const next = { ...inputs, ...change };
        const previewed = await resource.preview(next, prior);
        expect(previewed.action).toBe("update");
        expect(previewed.changes?.filter(({ replaces }) => replaces) ?? []).toEqual([]);
        live = throughState(await resource.apply(next, prior));
        expect(live.id).toBe(prior.id);
        expectAsPreviewed(previewed, live);
        expect((await resource.plan(next, live)).action).toBe("none");
      },
    );

    when(
      subject.update ?? subject.replace,
      "an input that becomes unknown is not taken for unchanged",
      async (change) => {
        const unknown = Object.fromEntries(Object.keys(change).map((name) => [name, UNKNOWN]));
        const plan = await resource.preview({ ...inputs, ...unknown }, await create());
        expect(["update", "replace"]).toContain(plan.action);
      },
    );

    when(subject.replace, "a change that cannot be made in place is planned as a replacement", async (change) => {
      const plan = await resource.preview({ ...inputs, ...change }, await create());
      expect(plan.action).toBe("replace");
      if (plan.changes) expect(plan.changes.some(({ replaces }) => replaces)).toBe(true);
      expect((await resource.preview({ ...inputs, ...change })).action).toBe("create");
    });

    when(subject.invalid, "bad inputs are refused by the plan", async (change) => {
      const problems = await failureOf(resource.preview({ ...inputs, ...change }));
      expect(problems.some(({ severity }) => severity === "error")).toBe(true);
    });

    test("a type that the package lacks is refused by name", async () => {
      const problems = await failureOf(driver.resource(`${type}NoSuchThing`).apply(inputs));
      expect(JSON.stringify(problems)).toMatch(/NoSuchThing|no_such_thing/);
    });

    when(subject.secretInput, "a secret input is nowhere in the clear", async (name) => {
      const given = { ...inputs, [name]: secretOf(inputs[name]!) };
      const { inputs: planned, outputs, changes } = await resource.preview(given);
      const state = await create(given);
      const refreshed = await resource.read(state);
      expect([planned, state.inputs, refreshed!.inputs].map((map) => containsSecret(map[name]!))).toEqual([
        true,
        true,
        true,
      ]);
      const shown = [planned, outputs, changes, state, refreshed, driver.logs, driver.statuses];
      const text = JSON.stringify(shown, (_, value) => (typeof value === "bigint" ? String(value) : value));
      expect(text).not.toContain(inputs[name]);
      expect((await resource.plan(given, state)).action).toBe("none");
    });

    test("deleting what is already gone succeeds", async () => {
      const state = await resource.apply(inputs);
      await nextRun();
      await resource.delete(state);
      await expect(resource.delete(state)).resolves.toBeUndefined();
    });

    when(subject.seesDeletion, "a deleted object reads as gone", async () => {
      const state = await resource.apply(inputs);
      await nextRun();
      await resource.delete(state);
      expect(await resource.read(state)).toBeUndefined();
    });

    when(subject.importId, "an imported object has inputs that describe it", async (importId) => {
      const state = await create();
      await nextRun();
      const imported = await resource.import(importId(state), inputs);
      expect(imported?.id).toBe(state.id);
      expect((await resource.plan(imported!.inputs, imported)).action).toBe("none");
    });

    when(subject.missingId, "importing an object that does not exist finds nothing", async (id) => {
      expect(await resource.import(id)).toBeUndefined();
    });

    when(subject.invoke, "a function gives its result", async ({ token, args, result }) => {
      expect(reveal(await driver.provider.invoke(token, args, driver.context()))).toMatchObject(result);
    });
  });
}

/** A state as it comes back from storage, where only values survive. */
function throughState(state: ResourceState): ResourceState {
  const stored = (map: ValueMap) => decodeMap(JSON.parse(JSON.stringify(encodeMap(map, TRANSIT))), openTransit);
  return {
    id: state.id,
    inputs: stored(state.inputs),
    outputs: stored(state.outputs),
    private: state.private && stored(state.private),
  };
}

function expectAsPreviewed(plan: Plan, state: ResourceState) {
  const wrong = (previewed: Value | undefined, actual: Value | undefined, path: string): string[] => {
    if (isSecret(previewed)) return wrong(previewed.value, actual, path);
    if (!containsUnknown(previewed ?? null)) return equivalent(previewed, actual) ? [] : [path];
    const inner = reveal(actual ?? null);
    if (!isMap(previewed) || !isMap(inner)) return [];
    return Object.keys(previewed).flatMap((key) => wrong(previewed[key], inner[key], `${path}.${key}`));
  };
  const names = Object.keys(plan.complete ? { ...state.outputs, ...plan.outputs } : plan.outputs);
  expect(names.flatMap((name) => wrong(plan.outputs[name], state.outputs[name], name))).toEqual([]);
}
