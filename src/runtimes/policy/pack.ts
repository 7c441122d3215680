// Runs a pack that is written on `@pulumi/policy` or `pulumi_policy`, and talks to it over Pulumi's analyzer protocol.
import type { Environment } from "../../host/installation.ts";
import { type Diagnostic, PlinthError, type PolicyNote } from "../../model/diagnostic.ts";
import type { RunInfo } from "../../model/monitor.ts";
import type {
  PolicyPack,
  PolicyPackLauncher,
  PolicyPackProcess,
  PolicyRemediation,
  PolicyResource,
  PolicyViolation,
} from "../../model/policy.ts";
import type { PackageIdentity } from "../../model/provider.ts";
import { isUrn } from "../../model/urn.ts";
import { encodeConfig } from "../../protocols/pulumi/config.ts";
import { AnalyzerDefinition, type Violations } from "../../protocols/pulumi/gen/analyzer.ts";
import { PluginProcess } from "../../protocols/pulumi/plugin/process.ts";
import { RpcError, Unanswered, unlessImplemented } from "../../protocols/pulumi/rpc.ts";
import { connect, type RpcClient } from "../../protocols/pulumi/rpc-client.ts";
import { writeStruct } from "../../protocols/pulumi/struct.ts";
import { type ConfigFile, readConfigFile, resolveConfig, unknownPolicies } from "./config.ts";
import { type PackFolder, readPackFolder } from "./folder.ts";
import { decodeRemediated, encodeResource } from "./messages.ts";
import { isPulumiToken } from "./tokens.ts";

type Analyzer = RpcClient<typeof AnalyzerDefinition>;
type Log = (diagnostic: Diagnostic) => void;

export interface PackHost {
  readonly environment: Environment;
  /** The stack's tags. */
  readonly tags: { readonly [name: string]: string };
}

interface PackSettings extends PackHost, PackFolder {
  readonly config?: ConfigFile;
}

const SEVERITIES = [undefined, "low", "medium", "high", "critical"] as const;

/** Reads the pack's files, and starts nothing. The paths are absolute. */
export async function loadPolicyPack(
  directory: string,
  configFile: string | undefined,
  host: PackHost,
): Promise<PolicyPackLauncher> {
  const folder = await readPackFolder(directory, host.environment);
  const config = configFile === undefined ? undefined : await readConfigFile(configFile);
  return (run, log) => new RunningPack({ ...host, ...folder, config }, run, log);
}

class RunningPack implements PolicyPack, PolicyPackProcess {
  readonly ready: Promise<PolicyPack>;
  readonly #process: PluginProcess;
  #analyzer: Analyzer | undefined;
  #name: string;
  #version = "";
  /** One error for all the calls that a crash fails, so that it is reported once. */
  #crash: PlinthError | undefined;

  constructor(settings: PackSettings, run: RunInfo, log: Log) {
    const { directory, command } = settings;
    this.#name = directory;
    // Packs make no calls to the engine, so they get no address.
    this.#process = new PluginProcess(
      { ...command, environment: { ...command.environment, ...variablesOf(run) } },
      "",
      {
        name: `for the policy pack ${directory}`,
        directory,
        environment: settings.environment,
        onLine: (line) => log({ severity: "info", message: `${this.#name}: ${line}` }),
      },
    );
    this.ready = this.#configure(settings, run, log).then(() => this);
  }

  async stop(): Promise<void> {
    this.#analyzer?.close();
    await this.#process.stop();
  }

  async remediate(resource: PolicyResource): Promise<PolicyRemediation[]> {
    const reply = await this.#call((analyzer) => analyzer.remediate(encodeResource(resource)).catch(unlessImplemented));
    return (reply?.remediations ?? []).flatMap(({ policy, properties, diagnostic }): PolicyRemediation[] => {
      if (diagnostic) return [{ policy: this.#note(policy, "advisory"), message: diagnostic }];
      if (!properties) return [];
      return [{ policy: this.#note(policy, "remediate"), inputs: decodeRemediated(properties, resource.properties) }];
    });
  }

  async analyze(resource: PolicyResource): Promise<PolicyViolation[]> {
    return this.#violations(await this.#call((analyzer) => analyzer.analyze(encodeResource(resource))));
  }

  async analyzeStack(resources: readonly PolicyResource[]): Promise<PolicyViolation[]> {
    const request = { resources: resources.map(encodeResource) };
    return this.#violations(await this.#call((analyzer) => analyzer.analyzeStack(request)));
  }

  expectsToken(type: string, servedBy: PackageIdentity | undefined): boolean {
    return isPulumiToken(type, servedBy?.implementation);
  }

  async #configure({ config, tags, version }: PackSettings, run: RunInfo, log: Log): Promise<void> {
    this.#analyzer = connect(AnalyzerDefinition, `127.0.0.1:${await this.#process.port}`);
    const { stack, project, organization, preview: dryRun } = run;
    const about = { stack, project, organization, dryRun, tags: new Map(Object.entries(tags)) };
    await this.#call((analyzer) =>
      analyzer.configureStack({ ...about, ...encodeConfig(run.config) }).catch(unlessImplemented),
    );
    const info = await this.#call((analyzer) => analyzer.getAnalyzerInfo({}));
    this.#name = info.name;
    this.#version = version ?? info.version;
    if (!info.supportsConfig) {
      if (config) throw new PlinthError(`the policy pack ${info.name} takes no config`, { hint: "Update its SDK." });
      return;
    }
    for (const warning of config ? unknownPolicies(info, config) : []) log(warning);
    const resolved = [...(await resolveConfig(info, config))];
    const policies = new Map(
      resolved.map(([name, { level, properties }]) => [name, { level, properties: writeStruct(properties) }]),
    );
    await this.#call((analyzer) => analyzer.configure({ policies }));
  }

  async #call<T>(send: (analyzer: Analyzer) => Promise<T>): Promise<T> {
    if (this.#crash) throw this.#crash;
    try {
      return await send(this.#analyzer as Analyzer);
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      if (!(error instanceof Unanswered))
        throw new PlinthError(`the policy pack ${this.#name} failed`, { detail: error.message });
      const what = await this.#process.describeDisconnect(error);
      this.#crash ??= new PlinthError(`the policy pack ${this.#name} ${what}`, { detail: this.#process.tail });
      throw this.#crash;
    }
  }

  /** What was to be remediated and is still in violation counts as mandatory. */
  #violations({ violations }: Violations): PolicyViolation[] {
    return violations
      .filter(({ level }) => level !== "DISABLED")
      .map(({ policy, level, message, urn, severity }) => ({
        policy: {
          ...this.#note(policy, level === "ADVISORY" ? "advisory" : "mandatory"),
          severity: SEVERITIES[severity],
        },
        message,
        urn: isUrn(urn) ? urn : undefined,
      }));
  }

  #note(name: string, level: PolicyNote["level"]): PolicyNote {
    return { name, pack: this.#name, version: this.#version, level };
  }
}

/** Where `getStack()`, `isDryRun()` and `Config` look in a pack. Node's SDK has names of its own. */
function variablesOf({ organization, project, stack, preview, config }: RunInfo): Environment {
  const facts = Object.entries({ ORGANIZATION: organization, PROJECT: project, STACK: stack, DRY_RUN: `${preview}` });
  return Object.fromEntries([
    ...facts.flatMap(([name, value]) => ["PULUMI_", "PULUMI_NODEJS_"].map((prefix) => [prefix + name, value])),
    ["PULUMI_CONFIG", JSON.stringify(Object.fromEntries(encodeConfig(config).config))],
  ]);
}
