import type { Command } from "commander";
import { describeUrn, parseUrn, type Urn } from "../../model/urn.ts";
import { confirm, requireConfirmable } from "../confirm.ts";
import { action, type StackFlag, subcommand, yesOption } from "../define.ts";
import { printable } from "../display/text.ts";
import type { Session } from "../session.ts";

interface Flags extends StackFlag {
  readonly source?: string;
  readonly dest: string;
  readonly includeParents?: boolean;
  readonly yes?: boolean;
  readonly lockTimeout?: number;
}

export function defineMove(state: Command, session: Session): void {
  const command = subcommand(state, "move <resources...>", "hand resources and their children to another stack", [
    "plinth state move --dest network/prod vpc",
  ])
    .option("--source <stack>", "the same as --stack")
    .requiredOption("--dest <stack>", "STACK or PROJECT/STACK, in the same backend")
    .option("--include-parents", "move their parents too, with all that those hold")
    .addOption(yesOption());

  action<Flags, [string[]]>(command, async (flags, selectors) => {
    requireConfirmable(session, flags);
    const source = await session.openStack(flags.source ?? flags.stack);
    const ask = (urns: readonly Urn[]): Promise<boolean> => {
      session.out.lines(urns.map((urn) => printable(`- ${describeUrn(urn)}`)));
      return confirm(session, `Move these resources from ${source.name} to ${flags.dest}?`);
    };
    const { includeParents, lockTimeout: lockTimeoutMs } = flags;
    const moved = await source.state.move(selectors, flags.dest, {
      includeParents,
      lockTimeoutMs,
      confirm: flags.yes ? undefined : ask,
    });
    for (const urn of moved) session.say(`Moved ${describeUrn(urn)} to ${parseUrn(urn).stack}`);
    session.say("Move their code too, before either stack is updated.");
  });
}
