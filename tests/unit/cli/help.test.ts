import { expect, test } from "vitest";
import { Interrupts } from "../../../src/cli/interrupts.ts";
import { allCommands, parseCall, pathOf, plinthCalls } from "../../support/command-table.ts";

test("every command's help has an example of that command, and every example parses", async () => {
  const commands = await allCommands();
  expect(commands.length).toBeGreaterThan(25);
  for (const command of commands) {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const examples = help.match(/(?<=^ {2}\$ ).*/gm) ?? [];
    const parsed = await Promise.all(plinthCalls(examples.join("\n")).map(parseCall));
    expect
      .soft(
        parsed.filter(({ refusal }) => refusal),
        help,
      )
      .toEqual([]);
    expect
      .soft(
        parsed.some((call) => call.command?.startsWith(pathOf(command))),
        help,
      )
      .toBe(true);
  }
});

test("one Ctrl-C that npx passes on a second time still counts as one", () => {
  const interrupts = new Interrupts();
  for (const time of [1000, 1005]) interrupts.request(time);
  expect([interrupts.signal.aborted, interrupts.forceSignal.aborted]).toEqual([true, false]);
  interrupts.request(2000);
  expect(interrupts.forceSignal.aborted).toBe(true);
});
