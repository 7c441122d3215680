import { PlinthError } from "../../model/diagnostic.ts";
import { didYouMean } from "../../util/suggest.ts";
import { COMMANDS } from "./table.ts";

const NO_LOGIN = "There is nothing to log in to. For a shared state, set PLINTH_BACKEND_URL or `backend.url`.";

/** Other tools' words. By spelling alone, `deploy` would be taken for `destroy`. */
const HABITS: ReadonlyMap<string, string> = new Map([
  ["deploy", "To deploy, run: plinth up"],
  ["apply", "To deploy, run: plinth up"],
  ["plan", "To see what would change, run: plinth preview"],
  ["diff", "To see what would change, run: plinth preview --diff"],
  ["init", "To start a project, run `plinth new`; to fetch its packages, `plinth install`."],
  ["output", "To print the outputs, run: plinth stack output"],
  ["workspace", "Stacks take the place of workspaces: plinth stack --help"],
  ["login", NO_LOGIN],
  ["logout", NO_LOGIN],
]);

export function refuseCommand(word: string): never {
  const names = COMMANDS.map(({ name }) => name);
  throw new PlinthError(`plinth has no command ${JSON.stringify(word)}`, {
    hint: HABITS.get(word) ?? didYouMean(word, names) ?? "To list the commands, run: plinth --help",
  });
}
