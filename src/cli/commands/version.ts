import type { Command } from "commander";
import { plinthVersion } from "../../api/installation.ts";
import { action, withExamples } from "../define.ts";
import type { Session } from "../session.ts";

export function define(command: Command, session: Session): void {
  action(withExamples(command, ["plinth version"]), () => session.say(`v${plinthVersion()}`));
}
