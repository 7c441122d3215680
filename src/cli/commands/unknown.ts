import { PlinthError } from "../../model/diagnostic.ts";
import { didYouMean } from "../../util/suggest.ts";
import { COMMANDS } from "./table.ts";

const NO_LOGIN = "There is nothing to log in to. For a shared state, set PLINTH_BACKEND_URL or `backend.url`.";

/** Other tools' commands. By spelling alone, `deploy` would be taken for `destroy`. */
const HINTS_FOR_OTHER_TOOLS: ReadonlyMap<string, string> = new Map([
  ["deploy", "To deploy, run: plinth up"],
  ["apply", "To deploy, run: plinth up"],
  ["plan", "To see what would change, run: plinth preview"],
  ["diff", "To see what would change, run: plinth preview --diff"],
  [
    "init",
    "None is needed: `preview` and `up` install what the project uses. To only install, run `plinth install`. To start a new project, run `plinth new`.",
  ],
  ["output", "To print the outputs, run: plinth stack output"],
  ["workspace", "Stacks take the place of workspaces: plinth stack --help"],
  ["get", "To fetch the modules and providers, run: plinth install"],
  ["show", "To list the resources and outputs, run: plinth stack"],
  [
    "taint",
    "To replace a resource, run: plinth up --replace RESOURCE. To have the next update do it, run: plinth state taint RESOURCE",
  ],
  ["force-unlock", "To break the stack's lock, run: plinth cancel"],
  ["graph", "To print the graph of resources, run: plinth stack graph"],
  ["fmt", "Plinth does not format files. For .tf files, use: tofu fmt"],
  ["test", "Plinth does not run .tftest.hcl files. For those, use: tofu test"],
  ["login", NO_LOGIN],
  ["logout", NO_LOGIN],
]);

export function refuseCommand(word: string): never {
  const names = COMMANDS.map(({ name }) => name);
  throw new PlinthError(`plinth has no command ${JSON.stringify(word)}`, {
    hint: HINTS_FOR_OTHER_TOOLS.get(word) ?? didYouMean(word, names) ?? "To list the commands, run: plinth --help",
  });
}

/** Terraform's flags have one hyphen, and the parser would take each letter for a flag of its own. */
const TERRAFORM_FLAGS: ReadonlyMap<string, string> = new Map([
  ...["var", "var-file", "target", "exclude", "replace", "refresh", "json", "lock-timeout", "upgrade"].map(
    (name) => [`-${name}`, `--${name}`] as const,
  ),
  ["-auto-approve", "--yes"],
  ["-out", "--save-plan"],
  ["-parallelism", "--parallel"],
  ["-chdir", "--cwd"],
  ["-no-color", "--color never"],
  ["-input", "--non-interactive"],
  ["-detailed-exitcode", "--expect-no-changes"],
]);

/** In the others, a word such as `-json` may be a value. */
const COMMANDS_WITHOUT_OPERANDS = ["preview", "up", "refresh", "destroy", "validate", "install", "console"];

export function refuseTerraformFlags(args: readonly string[]): void {
  // Terraform's `-chdir` comes before the command.
  const checked = COMMANDS_WITHOUT_OPERANDS.includes(args[0] ?? "") ? args : args.slice(0, 1);
  for (const [index, arg] of checked.entries()) {
    const [flag = ""] = arg.split("=");
    // Terraform takes two hyphens too.
    const ours = TERRAFORM_FLAGS.get(flag.replace(/^--/, "-"));
    if (ours && ours !== flag && !/^(-m|--message)$/.test(args[index - 1] ?? ""))
      throw new PlinthError(`plinth has no flag ${flag}`, { hint: `Use ${ours}.` });
  }
}
