import { once } from "node:events";
import { fstatSync } from "node:fs";
import { type Command, Option } from "commander";
import { packageSchema, servePackage } from "../../api/index.ts";
import { action, subcommand, withExamples } from "../define.ts";
import type { Session } from "../session.ts";

const nameOption = (): Option => new Option("--name <package>", "which package, if the module exports several");

export function define(command: Command, session: Session): void {
  withExamples(command, ["plinth package schema ./acme.ts", "plinth package serve ./acme.ts"]);

  const schema = subcommand(command, "schema <module>", "print a module's schema in Pulumi's format", [
    "plinth package schema ./acme.ts > schema.json",
  ]).addOption(nameOption());
  action<{ name?: string }, [string]>(schema, async ({ name }, module) => {
    session.json(await withOutputDiverted(() => packageSchema({ ...session.projectOptions, module, name })));
  });

  const serve = subcommand(command, "serve <module> [engine...]", "serve a module as a Pulumi provider plugin", [
    'exec plinth package serve ./acme.ts -- "$@"    # in a script called pulumi-resource-acme',
  ]).addOption(nameOption());
  action<{ name?: string }, [string, string[]]>(serve, async ({ name }, module, engine) => {
    // Pulumi puts its logging and tracing flags before the engine's address.
    const engineAddress = engine.at(-1);
    const options = { ...session.projectOptions, module, name, engineAddress };
    const served = await withOutputDiverted(() => servePackage(options));
    session.say(String(served.port));
    await (engineAddress ? engineGone(session.stdin) : new Promise(() => {}));
    await served.close();
  });
}

/** Standard output is for the schema or the port alone, so what a module prints as it loads goes to standard error. */
async function withOutputDiverted<T>(work: () => Promise<T>): Promise<T> {
  const { write } = process.stdout;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  try {
    return await work();
  } finally {
    process.stdout.write = write;
  }
}

/** An engine stops its plugins, unless it is killed. Then the pipe that it gave them closes. */
function engineGone(stdin: NodeJS.ReadStream): Promise<unknown> {
  const input = fstatSync(0);
  return input.isFIFO() || input.isSocket() ? once(stdin.resume(), "end") : new Promise(() => {});
}
