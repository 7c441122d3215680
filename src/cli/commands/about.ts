import type { Command } from "commander";
import { about } from "../../api/index.ts";
import { action, jsonOption, withExamples } from "../define.ts";
import { tableLines } from "../display/table.ts";
import { printable, sections } from "../display/text.ts";
import type { Session } from "../session.ts";

export function define(command: Command, session: Session): void {
  withExamples(command, ["plinth about"]).addOption(jsonOption());
  action<{ json?: boolean }>(command, async ({ json }) => {
    const facts = await about(session.projectOptions);
    if (json) return session.json(facts);
    const { project } = facts;
    const list = (entries: Record<string, string | undefined>): string[] =>
      Object.entries(entries).flatMap(([name, value]) => (value ? [`${name.padEnd(10)}${printable(value)}`] : []));
    const packages = (project?.packages ?? []).map(({ name, kind, version, source }) => [
      name,
      kind,
      version ?? "",
      source ?? "",
    ]);
    session.out.lines([
      ...list({ Plinth: facts.plinth, Node: facts.node, Platform: facts.platform, Home: facts.home }),
      ...sections(
        list({
          Project: project?.name,
          File: project?.file,
          Runtime: project?.runtime,
          Backend: project?.backend,
          Stack: project?.stack,
        }),
        packages.length > 0 ? tableLines(["PACKAGE", "KIND", "VERSION", "SOURCE"], packages, session.out.paint) : [],
      ),
    ]);
  });
}
