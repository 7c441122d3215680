import { PlinthError } from "../../model/diagnostic.ts";

/** Flags with a value that mean the same for every command, and are taken out wherever they appear. */
const SETTINGS = {
  "--cwd": "cwd",
  "-C": "cwd",
  "--color": "color",
  "--stack": "stack",
  "-s": "stack",
  "--client": "client",
  "--event-log": "eventLog",
  "--config-file": "configFile",
} as const;

type Settings = { [Name in (typeof SETTINGS)[keyof typeof SETTINGS]]?: string };

/** One call of `pulumi`. */
export interface Call extends Readonly<Settings> {
  readonly nonInteractive: boolean;
  readonly json: boolean;
  readonly clearPendingCreates: boolean;
  /** The command's words, and what is left of its flags and arguments. */
  readonly args: readonly string[];
  /** The same call of `plinth`. */
  readonly plinthArgs: readonly string[];
}

/** These choose only how Pulumi logs and draws. */
const IGNORED = [
  "--logflow",
  "--logtostderr",
  "--emoji",
  "-e",
  "--suppress-progress",
  "--suppress-permalink",
  "--show-replacement-steps",
  "--show-reads",
  "--show-policy-remediations",
  "--show-full-output",
  "--show-config",
  "--fully-qualify-stack-names",
  "-Q",
];
const IGNORED_WITH_VALUE = [
  "--exec-kind",
  "--exec-agent",
  "--tracing",
  "--tracing-header",
  "--otel-traces",
  "--profiling",
  "--memprofilerate",
];
/** Their values are free text, which may look like a flag. */
const WITH_TEXT = ["--message", "-m"];
/** Pulumi also takes these as `--flag=true` and `--flag=false`. */
const SWITCHES =
  /^(--(?:yes|skip-preview|preview-only|diff|json|debug|force|refresh|run-program|protect|generate-code|expect-no-changes|continue-on-error|non-interactive|(?:target|exclude)-dependents|exclude-protected|(?:show|suppress)-[a-z-]+))=(true|false)$/;
const UNSUPPORTED: Readonly<Record<string, string>> = {
  "--remote": "Pulumi Deployments is a service of Pulumi Cloud.",
  "--attach-debugger": "Attach the debugger to the process that Plinth starts.",
  "--import-file": "Write the file by hand, and give it to `pulumi import --file`.",
  "--import-pending-creates": "Use: plinth state pending RESOURCE --import ID",
  "--from": "To adopt a Terraform state, run: plinth stack import --from-terraform FILE",
};

export function translate(typed: readonly string[]): Call {
  const end = typed.includes("--") ? typed.indexOf("--") : typed.length;
  const { settings, words } = takeSettings(typed.slice(0, end));
  const [nonInteractive, clearPendingCreates] = [
    take(words, "--non-interactive"),
    take(words, "--clear-pending-creates"),
  ];
  const args = [...respell(words), ...typed.slice(end)];
  const stack = settings.stack && withoutOrganization(settings.stack);
  const color = settings.color === "raw" ? "never" : settings.color;
  const [command, ...rest] = args;
  const flag = (name: string, value: string | undefined): string[] => (value ? [`--${name}=${value}`] : []);
  const common = [
    ...flag("cwd", settings.cwd),
    ...flag("color", color),
    ...(nonInteractive ? ["--non-interactive"] : []),
  ];
  const plinthArgs =
    command === undefined
      ? []
      : [command, ...common, ...flag("stack", command === "about" ? undefined : stack), ...rest];
  return {
    ...settings,
    stack,
    color,
    nonInteractive,
    clearPendingCreates,
    json: words.includes("--json") || words.includes("-j"),
    args,
    plinthArgs,
  };
}

function takeSettings(typed: readonly string[]): { settings: Settings; words: string[] } {
  const [settings, words, queue]: [Settings, string[], string[]] = [{}, [], [...typed]];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    const [, name = word, attached] = /^(--[\w-]+)=(.*)$/s.exec(word) ?? [];
    const value = (): string => {
      const given = attached ?? queue.shift();
      if (given === undefined) throw new PlinthError(`${name} needs a value`);
      return given;
    };
    if (Object.hasOwn(UNSUPPORTED, name)) throw unsupported(name, UNSUPPORTED[name]);
    if (Object.hasOwn(SETTINGS, name)) settings[SETTINGS[name as keyof typeof SETTINGS]] = value();
    else if (WITH_TEXT.includes(name)) words.push(`--message=${value()}`);
    else if (IGNORED_WITH_VALUE.includes(name)) value();
    // For `whoami` it is a switch, and elsewhere it takes a level.
    else if (name === "--verbose" || name === "-v")
      queue.splice(0, attached === undefined && /^\d+$/.test(queue[0] ?? "") ? 1 : 0);
    else if (!IGNORED.includes(name)) words.push(...plainSwitch(word));
  }
  return { settings, words };
}

function plainSwitch(word: string): string[] {
  const [, name, value] = SWITCHES.exec(word) ?? [];
  if (name === undefined || value === "true") return [name ?? word];
  return ["--refresh", "--protect", "--generate-code"].includes(name) ? [`--no-${name.slice(2)}`] : [];
}

/** The differences of single commands. */
function respell(words: readonly string[]): readonly string[] {
  const [command, subcommand = ""] = words;
  if (command === "--version") return ["version"];
  // A preview is not in the history, and the history holds no config.
  if (command === "preview") return words.filter((word) => !word.startsWith("--message="));
  if (command === "stack" && subcommand === "history") return words.filter((word) => word !== "--show-secrets");
  // Pulumi's import runs no program. An inline program's project even names its caller as the program.
  if (command === "import") return [...words, "--no-run-program"];
  if (command === "stack" && ["ls", "list"].includes(subcommand) && (words.includes("--all") || words.includes("-a")))
    throw unsupported("stack ls --all", "List each project's stacks in its own folder.");
  if (command === "state" && subcommand === "move") return words.map(withoutOrganizationInMove);
  const namesStack =
    command === "cancel" || (command === "stack" && ["init", "select", "rm", "rename"].includes(subcommand));
  return namesStack ? words.map(withoutOrganization) : words;
}

/** To Pulumi two parts are ORGANIZATION/STACK, and to Plinth PROJECT/STACK. A backend has one organization. */
const withoutOrganization = (word: string): string => word.replace(/^\w[\w.-]*\/([\w.-]+)$/, "$1");

/** Only `--source` and `--dest` name stacks. A resource's name may have a slash too. */
function withoutOrganizationInMove(word: string, index: number, words: readonly string[]): string {
  const [, flag, stack] = /^(--(?:source|dest)=)(.*)$/.exec(word) ?? [];
  if (stack !== undefined) return flag + withoutOrganization(stack);
  return ["--source", "--dest"].includes(words[index - 1] ?? "") ? withoutOrganization(word) : word;
}

function take(words: string[], flag: string): boolean {
  const isGiven = words.includes(flag);
  while (words.includes(flag)) words.splice(words.indexOf(flag), 1);
  return isGiven;
}

export function unsupported(what: string, hint: string | undefined): PlinthError {
  return new PlinthError(`this \`pulumi\` is Plinth, which does not support \`${what}\``, { hint });
}
