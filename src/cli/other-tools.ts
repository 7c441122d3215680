// What to tell someone who types a command or a flag of Terraform's or Pulumi's that Plinth does not have.
import { PlinthError } from "../model/diagnostic.ts";

const NO_LOGIN = "There is nothing to log in to. For a shared state, set PLINTH_BACKEND_URL or `backend.url`.";

/** By spelling alone, `deploy` would be taken for `destroy`, and `state mv` for `state move`. */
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
  ["state list", "To list the resources, run: plinth stack"],
  [
    "state show",
    "In a Terraform configuration, type the resource's address into `plinth console`. For the whole state, run: plinth stack export",
  ],
  [
    "state mv",
    "In a Terraform configuration, write a `moved` block. In other programs, use an alias or `plinth state rename`. To hand a resource to another stack, run: plinth state move",
  ],
  ["state pull", "To print the state, run: plinth stack export. For Terraform's format, add --format tfstate."],
  ["state push", "To replace the state, run: plinth stack import. For Terraform's format, add --from-terraform."],
]);

export const hintForOtherTools = (command: string): string | undefined => HINTS_FOR_OTHER_TOOLS.get(command);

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
  const raw = args[0] === "stack" && args[1] === "output" && args.find((arg) => /^--?raw$/.test(arg));
  if (raw) {
    throw new PlinthError(`plinth has no flag ${raw}`, {
      hint: "Leave it out: a single string is printed without quotes. For a secret, add --show-secrets.",
    });
  }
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
