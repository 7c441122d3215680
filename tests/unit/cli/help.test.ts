import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { Interrupts } from "../../../src/cli/interrupts.ts";
import { buildProgram } from "../../../src/cli/program.ts";
import { Session } from "../../../src/cli/session.ts";

const withDescendants = (command: Command): Command[] => [command, ...command.commands.flatMap(withDescendants)];
const pathOf = (command: Command): string => (command.parent ? `${pathOf(command.parent)} ` : "") + command.name();

test("every command's help has an example", async () => {
  const commands = withDescendants(await buildProgram(new Session(process), () => true));
  const lacking = commands.filter((command) => {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    return !/Examples?:\n {2}\$ .*plinth /.test(help);
  });
  expect(commands.length).toBeGreaterThan(25);
  expect(lacking.map(pathOf)).toEqual([]);
});

test("every flag that the manual names exists", async () => {
  const commands = withDescendants(await buildProgram(new Session(process), () => true));
  const flags = new Set(["--help", ...commands.flatMap((command) => command.options.map((option) => option.long))]);
  const manual = readFileSync(new URL("../../../docs/cli.md", import.meta.url), "utf8");
  expect(manual.match(/--[a-z][a-z-]+/g)?.filter((flag) => !flags.has(flag))).toEqual([]);
});

test("one Ctrl-C that npx passes on a second time still counts as one", () => {
  const interrupts = new Interrupts();
  for (const time of [1000, 1005]) interrupts.request(time);
  expect([interrupts.signal.aborted, interrupts.forceSignal.aborted]).toEqual([true, false]);
  interrupts.request(2000);
  expect(interrupts.forceSignal.aborted).toBe(true);
});
