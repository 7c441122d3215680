import { expect, test } from "vitest";
import { explanationLines } from "../../../src/cli/display/explanation.ts";
import { root, step, style } from "./events.ts";

test("an explanation follows the chain to a default provider, and gives each option's origin", () => {
  const at = (line: number) => ({ file: "/home/me/site/index.ts", line });
  const page = { urn: step("same", "blog", { type: "site:index:Page" }).urn, source: at(3) };
  const file = { urn: step("same", "logo", { parent: page.urn }).urn, source: at(9) };
  const provider = step("same", "default", { type: "pulumi:providers:local" }).urn;
  const explanation = {
    ...file,
    provider: { urn: provider, chosenBy: "default", chain: [file, page, { urn: root }] },
    protect: { value: true, setBy: page },
    aliases: [{ urn: step("same", "icon").urn, from: file }],
    transforms: [{ kind: "transform", owner: root, source: at(1), changed: true }],
  } as const;
  expect(explanationLines(explanation, style).slice(2)).toEqual([
    "  Provider: default (the default local provider)",
    '    local:index:File "logo" at index.ts:9: names no local provider',
    '    its parent, site:index:Page "blog" at index.ts:3: names no local provider',
    "    its parent, the stack: names no local provider",
    "    so the default one serves it, set up by the stack's local:* config",
    '  Protect: true, inherited from site:index:Page "blog" at index.ts:3',
    "  Aliases:",
    "    urn:pulumi:dev::site::local:index:File::icon",
    "      its own option",
    "  Transforms:",
    "    a transform of the stack at index.ts:1: changed it",
  ]);
});
