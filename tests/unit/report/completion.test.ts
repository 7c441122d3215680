import { expect, test } from "vitest";
import { COMMANDS } from "../../../src/cli/commands/table.ts";
import { suggest } from "../../../src/cli/completion/suggest.ts";
import { buildProgram } from "../../../src/cli/program.ts";
import { Session } from "../../../src/cli/session.ts";

const program = await buildProgram(new Session(process), () => true);

async function offered(line: string) {
  const stacks = async (folder?: string) => (folder ? [folder] : ["dev", "prod", "two words"]);
  const { kind, candidates } = await suggest(program, line.split(" "), stacks);
  return kind === "words" ? candidates.map(({ word }) => word) : kind;
}

test("every command of the table is offered", async () => {
  expect(await offered("")).toEqual([...COMMANDS.map(({ name }) => name), "help"]);
});

test.each([
  ["stack gr", ["graph"]],
  ["help sta", ["stack", "state"]],
  ["pre --ht", ["--html"]],
  ["stack graph --sta", ["--stack"]],
  ["stack --stack graph sel", ["select"]],
  ["preview --format ", ["text", "markdown", "terraform-json"]],
  ["preview --format=m", ["--format=markdown"]],
  ["preview --format = m", ["markdown"]],
  ["up -s ", ["dev", "prod"]],
  ["-C infra stack select ", ["infra"]],
  ["stack select dev ", []],
  ["up --plan ", "files"],
  ["stack graph ", "files"],
  ["add kubernetes --crds ", "files"],
  ["--cwd ", "folders"],
  ["up --message --", []],
  ["completion ", ["bash", "zsh", "fish", "help"]],
  ["nonsense ", []],
])("after `%s` comes %j", async (line, expected) => {
  expect(await offered(line)).toEqual(expected);
});
