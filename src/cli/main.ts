import { runCommandLine } from "./program.ts";
import { Session } from "./session.ts";

const session = new Session(process);
session.guardProcess();
runCommandLine(process.argv.slice(2), session).then(
  () => session.exit(0),
  (error: unknown) => session.fail(error),
);
