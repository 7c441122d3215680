import { PlinthError } from "../model/diagnostic.ts";
import type { AliasSpec, Alias as GoalAlias, GoalOptions } from "../model/goal.ts";
import type { Urn } from "../model/urn.ts";
import { isUnknown, type Unknown } from "../model/value.ts";
import { about, checkAliases, checkDependsOn, describeValue } from "./check-options.ts";
import { resolveDeeply } from "./combinators.ts";
import { Abandoned } from "./failure.ts";
import { deserializeInputs, outputOfValue } from "./from-value.ts";
import { fromHookNames, toHookNames } from "./hooks.ts";
import type { Alias, CustomResourceOptions, DependsOn } from "./options.ts";
import { resourceFor } from "./references.ts";
import { listDependencies, type Opened, open } from "./resolved.ts";
import type { ProviderResource, Resource } from "./resource.ts";
import { isResource, listProviders, urnOf } from "./resource-state.ts";
import { serializeInputs } from "./to-value.ts";

/** The options that mean the same to the engine as to a program. */
const VERBATIM = [
  "protect",
  "deleteBeforeReplace",
  "ignoreChanges",
  "replaceOnChanges",
  "hideDiffs",
  "additionalSecretOutputs",
  "customTimeouts",
  "import",
  "retainOnDelete",
  "version",
  "pluginDownloadURL",
] as const;

type Draft<T> = { -readonly [Key in keyof T]: T[Key] };
type Verbatim = Pick<CustomResourceOptions, (typeof VERBATIM)[number]>;

function copyVerbatim(options: GoalOptions | Verbatim): Verbatim {
  const copy: Record<string, unknown> = {};
  for (const key of VERBATIM) {
    const value = options[key];
    if (value !== undefined) copy[key] = typeof value === "object" ? structuredClone(value) : value;
  }
  return copy;
}

/** Options as the engine takes them, once every resource that they name is registered. They are read at once. */
export async function toGoalOptions(options: CustomResourceOptions, subject: string): Promise<GoalOptions> {
  const result: Draft<GoalOptions> = copyVerbatim(options);
  const dependsOn: (readonly Urn[])[] = [];
  const waits: Promise<unknown>[] = [];
  const set = <Key extends keyof GoalOptions>(key: Key, value: Promise<GoalOptions[Key]>): void => {
    waits.push(value.then((awaited) => Object.assign(result, { [key]: awaited })));
  };
  const { provider, providers, deletedWith, replaceWith, aliases, id, replacementTrigger } = options;
  if (options.hooks) result.hooks = toHookNames(options.hooks, subject);
  if (provider) set("provider", urnOf(provider));
  if (providers) set("providers", Promise.all(listProviders(providers).map(urnOf)));
  if (deletedWith) set("deletedWith", urnOf(deletedWith));
  if (replaceWith) set("replaceWith", Promise.all(replaceWith.map(urnOf)));
  if (aliases) set("aliases", toAliases(aliases, subject));
  if (options.dependsOn) waits.push(toUrns(options.dependsOn, subject).then((urns) => dependsOn.push(urns)));
  if (id !== undefined) set("id", toId(id, subject, dependsOn));
  if (replacementTrigger !== undefined) {
    const trigger = serializeInputs({ replacementTrigger }, subject).then(({ inputs, inputDependencies }) => {
      dependsOn.push(...inputDependencies.values());
      return inputs.replacementTrigger;
    });
    set("replacementTrigger", trigger);
  }
  if (waits.length > 0) await Promise.all(waits);
  const urns = [...new Set(dependsOn.flat())];
  return urns.length > 0 ? { ...result, dependsOn: urns } : result;
}

async function resolveOption(value: unknown): Promise<Opened & { readonly dependencies: readonly Urn[] }> {
  const resolved = await resolveDeeply(value);
  if (resolved.failed) throw new Abandoned();
  return { ...open(resolved), dependencies: listDependencies(resolved.dependencies) };
}

/** Where an entry is unknown, the resources that it is made from stand in for it. */
async function toUrns(dependsOn: DependsOn, subject: string): Promise<Urn[]> {
  const { value, dependencies } = await resolveOption(dependsOn);
  const entries = [value].flat().filter((entry) => !isUnknown(entry));
  about(subject, () => checkDependsOn(entries, "dependsOn"));
  return [...(await Promise.all((entries as Resource[]).map(urnOf))), ...dependencies];
}

async function toId(id: unknown, subject: string, dependsOn: (readonly Urn[])[]): Promise<string | Unknown> {
  const { value, secrets, dependencies } = await resolveOption(id);
  dependsOn.push(dependencies);
  if (secrets.length > 0) throw secretInTheClear(subject, "id");
  if (isUnknown(value) || (typeof value === "string" && value !== "")) return value;
  throw new PlinthError(`${subject}: \`id\` must be a string, but is ${value === "" ? "empty" : describeValue(value)}`);
}

function secretInTheClear(subject: string, option: string): PlinthError {
  return new PlinthError(
    `${subject}: \`${option}\` is made from a secret, but would be stored and shown in the clear`,
    {
      hint: "If that is safe, wrap it in plinth.unsecret().",
    },
  );
}

async function toAliases(aliases: unknown, subject: string): Promise<GoalAlias[]> {
  const { value, whollyKnown, secrets } = await resolveOption(aliases);
  if (secrets.length > 0) throw secretInTheClear(subject, "aliases");
  if (!whollyKnown) {
    throw new PlinthError(`${subject}: an alias is not known yet, so there is no telling which resource this is`, {
      hint: "Make aliases from plain strings, resources and their URNs.",
    });
  }
  about(subject, () => checkAliases(value, "aliases"));
  return Promise.all(
    (value as (Urn | Alias)[]).map(async (alias) => {
      if (typeof alias === "string") return alias;
      const spec: AliasSpec = Object.fromEntries(Object.entries(alias).filter(([, part]) => part !== undefined));
      if (!Object.hasOwn(alias, "parent")) return spec;
      const parent = isResource(alias.parent) ? await urnOf(alias.parent) : (alias.parent as Urn | undefined);
      return { ...spec, parent: parent ?? null };
    }),
  );
}

/** The engine's options as a program would have written them. */
export function fromGoalOptions(options: GoalOptions, parent?: Urn): CustomResourceOptions {
  const result: CustomResourceOptions = copyVerbatim(options);
  const resource = (urn: Urn): Resource => resourceFor(urn);
  const provider = (urn: Urn): ProviderResource => resourceFor(urn) as ProviderResource;
  if (parent) result.parent = resource(parent);
  if (options.provider) result.provider = provider(options.provider);
  if (options.providers) result.providers = options.providers.map(provider);
  if (options.dependsOn) result.dependsOn = options.dependsOn.map(resource);
  if (options.deletedWith) result.deletedWith = resource(options.deletedWith);
  if (options.replaceWith) result.replaceWith = options.replaceWith.map(resource);
  if (options.hooks) result.hooks = fromHookNames(options.hooks);
  if (options.aliases) result.aliases = options.aliases.map(fromAlias);
  if (options.id !== undefined) result.id = isUnknown(options.id) ? outputOfValue<string>(options.id) : options.id;
  if (options.replacementTrigger !== undefined) {
    result.replacementTrigger = deserializeInputs({ inputs: { trigger: options.replacementTrigger } }).trigger;
  }
  return result;
}

function fromAlias(alias: GoalAlias): string | Alias {
  if (typeof alias === "string") return alias;
  const { parent, ...rest } = alias;
  return parent === undefined ? rest : { ...rest, parent: parent ?? undefined };
}
