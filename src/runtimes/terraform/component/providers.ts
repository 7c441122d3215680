// Which of the caller's providers serves each provider configuration that a module leaves to its caller.
import { PlinthError } from "../../../model/diagnostic.ts";
import type { Goal } from "../../../model/goal.ts";
import type { RunInfo } from "../../../model/monitor.ts";
import { BUILTIN_TERRAFORM, terraformPackageName } from "../../../model/terraform.ts";
import { describeUrn, isProviderType, packageOf, parseUrn, type Urn } from "../../../model/urn.ts";
import { isResourceRef, isUnknown, own, unwrapSecret, type Value } from "../../../model/value.ts";
import { formatProviderAddress } from "../../../protocols/terraform/address.ts";
import { allGraphs, type ProviderNode } from "../run/graph/node.ts";
import type { LoadedModule } from "./load.ts";
import { inputsOf, type Slot, slotsOf } from "./names.ts";

/** For a source address such as `hashicorp/aws`, the names under which the project lists that provider. */
export type ListedAs = (source: string) => readonly string[];

export interface CallersProvider {
  readonly packageName: string;
  /** Absent for a default configuration, which the engine's provider rule chooses. */
  readonly urn?: Urn;
}

/**
 * By the address of the configuration. The others are the module's own, and are registered as its children. `undefined`
 * while it is not known which provider fills a slot.
 */
export function callersProviders(
  { configuration, graph }: LoadedModule,
  goal: Goal,
  config: RunInfo["config"],
  listedAs: ListedAs,
): Map<string, CallersProvider> | undefined {
  const found = new Map<string, CallersProvider>();
  const inherited = new Map(goal.options.providers?.map((urn) => [packageOf(parseUrn(urn).type), urn]));
  const used = new Set(graph.nodes.flatMap((node) => (node.kind === "resource" ? [node.provider.node] : [])));
  for (const node of graph.root.providers.values()) {
    if (!isDefaultOfCaller(node) || !used.has(node)) continue;
    const packageName = defaultPackage(node.packageName, listedAs(node.packageName), inherited, config);
    if (packageName !== undefined) found.set(node.address, { packageName });
  }
  const { module } = configuration.root;
  const properties = new Map([...inputsOf(module)].map(([property, name]) => [name, property]));
  for (const slot of slotsOf(module)) {
    const property = properties.get(slot.name) as string;
    const address = formatProviderAddress({ module: [], source: terraformPackageName(slot.source), alias: slot.alias });
    const given = unwrapSecret(own(goal.inputs, property));
    if (isUnknown(given)) return undefined;
    found.set(address, slotProvider(slot, property, given, listedAs));
  }
  return found;
}

const isDefaultOfCaller = ({ alias, block, packageName }: ProviderNode): boolean =>
  alias === undefined && block?.isEmpty !== false && packageName !== BUILTIN_TERRAFORM;

/** The providers that the module runs under their source addresses, because it configures them or nobody lists them. */
export function ownProviders({ configuration, graph }: LoadedModule, listedAs: ListedAs): Set<string> {
  const slots = new Set(slotsOf(configuration.root.module).map(({ name }) => name));
  const isCallers = (node: ProviderNode): boolean =>
    node.graph === graph.root && (isDefaultOfCaller(node) || slots.has(`${node.block?.name}.${node.alias}`));
  const configured = allGraphs(graph.root).flatMap(({ providers }) => [...providers.values()]);
  const unlisted = [...configuration.providers.keys()].map(terraformPackageName).filter((name) => !listedAs(name)[0]);
  return new Set([...configured.filter((node) => !isCallers(node)).map(({ packageName }) => packageName), ...unlisted]);
}

const usualName = (source: string): string => source.slice(source.lastIndexOf("/") + 1);

/** If the caller configured another package named `aws`, say, an unconfigured `hashicorp/aws` must not serve instead. */
function defaultPackage(
  source: string,
  listed: readonly string[],
  inherited: ReadonlyMap<string, Urn>,
  config: RunInfo["config"],
): string | undefined {
  const usual = usualName(source);
  const candidates = listed.includes(usual) ? [usual, ...listed] : listed;
  const chosen = candidates.find((name) => inherited.has(name));
  if (chosen !== undefined || listed.includes(usual)) return chosen ?? usual;
  const settingOf = (name: string): string | undefined => [...config.keys()].find((key) => key.startsWith(`${name}:`));
  const [provider, setting] = [inherited.get(usual), listed.some(settingOf) ? undefined : settingOf(usual)];
  if (provider === undefined && setting === undefined) return listed.find(settingOf) ?? listed[0];
  const meant = provider ? `${describeUrn(provider)} is` : `the setting ${setting} is for`;
  throw new PlinthError(`the module needs the Terraform provider ${source}, and ${meant} another implementation`, {
    hint: wayOut(source, listed, "in `providers`"),
  });
}

function slotProvider(slot: Slot, property: string, value: Value | undefined, listedAs: ListedAs): CallersProvider {
  const source = terraformPackageName(slot.source);
  const listed = listedAs(source);
  const urn = isResourceRef(value) && isProviderType(parseUrn(value.urn).type) ? value.urn : undefined;
  const packageName = urn && packageOf(parseUrn(urn).type);
  if (packageName !== undefined && listed.includes(packageName)) return { packageName, urn };
  const message = urn
    ? `the input "${property}" needs the Terraform provider ${source}, and ${describeUrn(urn)} is another implementation`
    : `the input "${property}" needs a provider, for the module's ${slot.name}`;
  throw new PlinthError(message, { hint: wayOut(source, listed, `as "${property}"`) });
}

function wayOut(source: string, [listed]: readonly string[], how: string): string {
  if (listed !== undefined) return `Pass a provider of the package "${listed}" ${how}.`;
  const usual = usualName(source);
  return (
    `List ${source} with \`plinth add ${source}\`, and pass one of its providers ${how}. ` +
    `To keep the other package "${usual}" beside it, add --name tf${usual}.`
  );
}
