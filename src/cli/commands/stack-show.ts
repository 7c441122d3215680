import type { Command } from "commander";
import type { StoredResource } from "../../api/index.ts";
import { reveal } from "../../model/secrecy.ts";
import type { Urn } from "../../model/urn.ts";
import { plural } from "../../util/text.ts";
import { action, type StackFlag, showSecretsOption, subcommand } from "../define.ts";
import { mapLines } from "../display/stored.ts";
import { tableLines } from "../display/table.ts";
import { indent, printable, sections } from "../display/text.ts";
import { arrange } from "../display/tree.ts";
import type { Session } from "../session.ts";

interface Flags extends StackFlag {
  readonly showName?: boolean;
  readonly showIds?: boolean;
  readonly showUrns?: boolean;
  readonly showSecrets?: boolean;
}

interface StoredNode {
  readonly order: number;
  readonly parent: StoredNode | undefined;
  readonly resource: StoredResource;
}

export function defineShow(stack: Command, session: Session): void {
  const summary = "show the stack's resources and outputs (the default)";
  const command = subcommand(stack, "show", summary, ["plinth stack --show-urns"], { isDefault: true })
    .option("-i, --show-ids", "with each resource's ID")
    .option("-u, --show-urns", "with each resource's URN")
    .option("--show-name", "print only the stack's name")
    .addOption(showSecretsOption());

  action<Flags>(command, async (flags) => {
    const stack = await session.openStack(flags.stack);
    if (flags.showName) return session.say(stack.name);
    const { paint } = session.out;
    const resources = await stack.resources();
    const outputs = await stack.outputs({ showSecrets: flags.showSecrets });
    const outputLines = indent(mapLines(flags.showSecrets ? reveal(outputs) : outputs), "  ");
    session.out.lines([
      paint("bold", printable(`${stack.project.name}/${stack.name} has ${plural(resources.length, "resource")}`)),
      ...sections(
        resources.length > 0 ? resourceLines(resources, flags, session) : [],
        outputLines.length > 0 ? [paint("bold", "Outputs:"), ...outputLines] : [],
      ),
    ]);
  });
}

function resourceLines(resources: readonly StoredResource[], flags: Flags, session: Session): string[] {
  // In a state, each parent comes before its children.
  const byUrn = new Map<Urn | undefined, StoredNode>();
  const nodes = resources.map((resource, order) => {
    const node = { order, parent: byUrn.get(resource.parent), resource };
    byUrn.set(resource.urn, node);
    return node;
  });
  const row = (name: string, type: string, id: string, urn: string, notes: string): string[] => [
    name,
    type,
    ...(flags.showIds ? [id] : []),
    ...(flags.showUrns ? [urn] : []),
    notes,
  ];
  const rows = arrange(new Set(nodes)).map(({ guide, node: { resource } }) =>
    row(guide + resource.name, resource.type, resource.id ?? "", resource.urn, notesOn(resource)),
  );
  return tableLines(row("NAME", "TYPE", "ID", "URN", ""), rows, session.out.paint);
}

function notesOn({ protect, kind, superseded, pending }: StoredResource): string {
  return [
    protect && "protected",
    kind === "external" && "read only",
    superseded && "awaiting deletion",
    pending && `${pending} interrupted`,
  ]
    .filter(Boolean)
    .join(", ");
}
