// The commands that Plinth lacks, or that do more under Pulumi. All others are passed on.
import { userInfo } from "node:os";
import { login, logout, requireBackend, withoutCredentials } from "../../api/shim/backend.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { own } from "../../model/value.ts";
import { tableLines } from "../display/table.ts";
import { printableLines } from "../display/text.ts";
import { runCommandLine } from "../program.ts";
import { unsupported } from "./arguments.ts";
import { removeConfig, setAllConfig } from "./config.ts";
import { type Invocation, parseFlags, SWITCH, TEXT } from "./invocation.ts";

/** The last Pulumi whose `--event-log` is a file. The SDKs expect a gRPC stream of later ones. */
const PULUMI_VERSION = "v3.205.0";

type Command = (invocation: Invocation) => void | Promise<void>;

const refuse =
  (what: string, hint: string): Command =>
  () => {
    throw unsupported(what, hint);
  };
const installer = (): Promise<typeof import("../../api/shim/install.ts")> => import("../../api/shim/install.ts");

const COMMANDS: Readonly<Record<string, Command>> = {
  version: ({ session }) => session.say(PULUMI_VERSION),
  about({ session, call, forward }) {
    if (!call.json) session.say(`This is Plinth, standing in for Pulumi ${PULUMI_VERSION}.`);
    return forward();
  },
  async login({ session, args }) {
    const { values, positionals } = parseFlags(args, {
      local: { ...SWITCH, short: "l" },
      "cloud-url": { ...TEXT, short: "c" },
    });
    const url = values.local ? "file://~" : (positionals[0] ?? values["cloud-url"]);
    if (url !== undefined) await login(url, session.cwd, session.environment);
    session.say(`Logged in to ${withoutCredentials(url ?? requireBackend(session.backend.url))}`);
  },
  logout: ({ session }) => logout(session.environment),
  whoami({ session, call }) {
    const url = withoutCredentials(requireBackend(session.backend.url));
    const user = session.environment.USER || userInfo().username;
    return call.json ? session.json({ user, url, organizations: [] }) : session.say(user);
  },
  async refresh({ session, call, forward }) {
    if (call.clearPendingCreates && !call.args.includes("--preview-only")) {
      if (!call.args.some((word) => word === "--yes" || word === "-y"))
        throw new PlinthError("--clear-pending-creates needs --yes");
      const { state } = await session.openStack(call.stack);
      for (const { urn, pending } of await state.pending())
        if (pending === "create") await state.settlePending(urn, { dismiss: true });
    }
    return forward();
  },
  "config set-all": setAllConfig,
  "config rm": removeConfig,
  "config rm-all": removeConfig,
  "config refresh": refuse(
    "config refresh",
    "The history holds no config. Restore the stack's config file from version control.",
  ),
  "config env": refuse("config env", "Plinth does not read Pulumi ESC environments."),
  org: refuse("org", "A backend has one organization, whatever it is called."),
  async install({ session, args }) {
    const { values } = parseFlags(args, { "no-plugins": SWITCH, "no-dependencies": SWITCH, reinstall: SWITCH });
    const printed = values["no-dependencies"]
      ? []
      : await (await installer()).installDependencies(session.cwd, session.environment);
    session.out.lines(printed.flatMap(printableLines));
    if (!values["no-plugins"]) await runCommandLine(["install", `--cwd=${session.cwd}`], session);
  },
  async "plugin install"({ session, args }) {
    const { values, positionals } = parseFlags(args, { server: TEXT, exact: SWITCH });
    const [kind, name, version] = positionals;
    if (kind === undefined) return runCommandLine(["install", `--cwd=${session.cwd}`], session);
    if (kind !== "resource" || name === undefined)
      throw unsupported(`plugin install ${kind}`, "Use: pulumi plugin install resource NAME VERSION");
    const wanted = { name, version, pluginDownloadURL: values.server };
    await (await installer()).installPlugin(wanted, session.cwd, session.environment, (notice) =>
      session.notice(notice),
    );
  },
  async "plugin ls"({ session, call }) {
    const plugins = await (await installer()).describePlugins(session.environment);
    if (call.json) return session.json(plugins);
    session.out.lines(
      tableLines(
        ["NAME", "VERSION"],
        plugins.map(({ name, version }) => [name, version]),
        session.out.paint,
      ),
    );
  },
  async "plugin rm"({ session, args }) {
    const { values, positionals } = parseFlags(args, {
      yes: { ...SWITCH, short: "y" },
      all: { ...SWITCH, short: "a" },
    });
    const [kind, name, range] = positionals;
    if (kind !== "resource" && !(kind === undefined && values.all))
      throw new PlinthError("name the plugins as `resource [NAME [VERSION]]`, or give --all");
    if (!values.yes) throw new PlinthError("plugins are removed only with --yes");
    for (const plugin of await (await installer()).removePlugins(session.environment, name, range))
      session.say(`Removed ${plugin.name} ${plugin.version}`);
  },
};

export function findOwnCommand(args: readonly string[]): { run: Command; args: readonly string[] } | undefined {
  for (const length of [2, 1]) {
    const run = own(COMMANDS, args.slice(0, length).join(" "));
    if (run) return { run, args: args.slice(length) };
  }
  return undefined;
}
