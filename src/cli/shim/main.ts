// The `pulumi` command that `plinth shim` writes. It translates Pulumi's command line into Plinth's, and Plinth's
// events and errors into those that Pulumi's Automation API reads.
import { runCommandLine } from "../program.ts";
import { translate } from "./arguments.ts";
import { findOwnCommand } from "./commands.ts";
import { ShimSession } from "./session.ts";

async function run(session: ShimSession, typed: readonly string[]): Promise<void> {
  const call = translate(typed);
  await session.prepare(call);
  const forward = (): Promise<void> => runCommandLine(call.plinthArgs, session);
  const own = findOwnCommand(call.args);
  await (own ? own.run({ session, call, args: own.args, forward }) : forward());
}

const session = new ShimSession(process);
session.guardProcess();
run(session, process.argv.slice(2)).then(
  () => session.exit(0),
  (error: unknown) => session.fail(error),
);
