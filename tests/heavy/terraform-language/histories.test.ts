// For more, or other, histories: HISTORIES=200 FIRST_HISTORY=1000 npx vitest run tests/heavy/terraform-language/histories
import { describe, expect, it } from "vitest";
import { openTofu } from "../../support/terraform.ts";
import { TerraformStack } from "../../support/terraform-stack.ts";
import { Random } from "../../unit/engine/fuzz/random.ts";
import { addressOf, Generator } from "./histories/model.ts";
import { render } from "./histories/render.ts";
import { Tofu } from "./histories/tofu.ts";

const tofu = (await openTofu())!;
const first = Number(process.env.FIRST_HISTORY ?? 0);
const seeds = Array.from({ length: Number(process.env.HISTORIES ?? 8) }, (_, index) => first + index);
const ROUNDS = 5;

/** OpenTofu orders by block, even across the instances of a module. No value passes between those, so Plinth does not. */
function inSiblingModules(one: string, other: string) {
  const [a = [], b = []] = [one, other].map((call) => call.match(/module\.[^.]+/g) ?? []);
  const depth = a.findIndex((step, index) => step !== b[index]);
  return depth >= 0 && a[depth]!.split("[")[0] === b[depth]?.split("[")[0];
}

function ordersBroken(timeline: string[], order: Map<string, string[]>) {
  const places = new Map(timeline.map((line, index) => [line, index]));
  return [...order].flatMap(([call, earlier]) =>
    earlier
      .filter((each) => places.get(`${each} ends`)! > places.get(`${call} starts`)! && !inSiblingModules(call, each))
      .map((each) => `${call} did not wait for ${each}`),
  );
}

function flagsFor(random: Random, generator: Generator, existing: string[]) {
  const replace = random.maybe(0.15, existing);
  const item = random.maybe(
    0.15,
    generator.root.items.filter(({ kind }) => kind === "resource" || kind === "module"),
  );
  if (item) return { [random.pick(["target", "exclude"])]: [addressOf(item)] };
  return replace ? { replace: [replace] } : {};
}

describe.skipIf(!tofu)("a random configuration and its edits", () => {
  it.each(seeds)("give OpenTofu's actions, values and order in history %i", async (seed) => {
    const random = new Random(seed);
    const generator = new Generator(random);
    const [ours, theirs] = [new TerraformStack({}), new Tofu(tofu)];
    let existing: string[] = [];

    for (let round = 0; round <= ROUNDS; round++) {
      const destroys = round === ROUNDS;
      // OpenTofu's destroy passes over a `removed` block that Plinth's heeds.
      if (destroys) generator.dropNotes();
      else if (round > 0) generator.edit();
      const files = render(generator.root);
      const flags: Record<string, string[]> = round > 0 && !destroys ? flagsFor(random, generator, existing) : {};
      const context = `round ${round} ${JSON.stringify(flags)}\n${Object.entries(files).flat().join("\n")}`;
      ours.write(files);
      const given = Object.entries(flags).map(([flag, [address]]) => `-${flag}=${address}`);
      const expected = await theirs.plan(files, destroys ? ["-destroy"] : given).catch((error: Error) => error);
      const previewing = destroys ? ours.destroy({ previewOnly: true }) : ours.plan(flags);
      const planned = await previewing.catch((error: Error) => error);

      if (expected instanceof Error) {
        // OpenTofu cannot order some changes, nor move what is not targeted.
        const gaveUp = /Cycle|Moved resource instances excluded/.exec(expected.message);
        if (gaveUp && !(planned instanceof Error)) {
          await (destroys ? ours.destroy() : ours.apply(flags));
          if (!destroys) expect((await ours.plan({ ...flags, replace: [] })).actions, context).toEqual({});
          return tally(`only Plinth got past: ${gaveUp[0]}`);
        }
        expect(planned, `${expected.message}\n${context}`).toBeInstanceOf(Error);
        tally("both refused");
        continue;
      }
      // OpenTofu ignores a `-replace` that names nothing, or the address that a resource moves from.
      if (Object.values(expected.actions).some((action) => action.endsWith(`moved from ${flags.replace}`))) continue;
      if (planned instanceof Error && flags.replace && /no resource matches/.test(planned.message)) continue;
      // Plinth deletes nothing that a resource outside the selection still depends on.
      if (ours.messages.some((message) => /is kept for now|needs it and is not targeted/.test(message))) {
        expect(flags.target ?? flags.exclude, context).toBeDefined();
        return tally("Plinth kept a dependency of what was left out");
      }
      if (planned instanceof Error) expect.fail(`${planned.message}\n${context}`);
      const isWhole = !flags.target && !flags.exclude;
      expect(planned.actions, context).toEqual(expected.actions);
      if (isWhole) expect(planned.outputs, context).toEqual(expected.outputs);

      const order = await theirs.order(expected.actions);
      const state = await theirs.apply();
      const { outputs } = await (destroys ? ours.destroy() : ours.apply(flags));
      expect(ordersBroken(ours.timeline, order), context).toEqual([]);
      const values = (await ours.resources()).map(({ name, outputs }) => [
        name,
        (outputs.output as { value: unknown }).value,
      ]);
      expect(Object.fromEntries(values), context).toEqual(state.values);
      if (isWhole) expect(outputs, context).toEqual(state.outputs);
      existing = Object.keys(state.values);
      tally(`agreed on ${Object.keys(expected.actions).length} actions, ${[...order.values()].flat().length} orders`);
    }
  });
});

function tally(line: string) {
  if (process.env.HISTORIES) console.log(`tally: ${line}`);
}
