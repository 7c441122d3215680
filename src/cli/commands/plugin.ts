import type { Command } from "commander";
import { listPlugins } from "../../api/index.ts";
import { action, jsonOption, subcommand, withExamples } from "../define.ts";
import { tableLines } from "../display/table.ts";
import type { Session } from "../session.ts";

export function define(command: Command, session: Session): void {
  withExamples(command, ["plinth plugin ls"]);
  const summary = "list the providers and plugins on this machine";
  const list = subcommand(command, "ls", summary, ["plinth plugin ls --json"], { isDefault: true }).alias("list");

  action<{ json?: boolean }>(list.addOption(jsonOption()), async ({ json }) => {
    const plugins = await listPlugins(session.projectOptions);
    if (json) return session.json(plugins);
    if (plugins.length === 0) return session.say("There are no providers or plugins on this machine yet.");
    const rows = plugins.map(({ name, kind, version, origin }) => [name, kind, version, origin]);
    session.out.lines(tableLines(["NAME", "KIND", "VERSION", "ORIGIN"], rows, session.out.paint));
  });
}
