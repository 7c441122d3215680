// The `variables` and `configuration` of a JSON plan.
import { terraformPackageName } from "../../../model/terraform.ts";
import type { Value } from "../../../model/value.ts";
import { blockAddress } from "../../../protocols/terraform/address.ts";
import type { Catalog } from "../../../providers/terraform/schema/catalog.ts";
import { toPlinthValue } from "../../../runtimes/terraform/boundary/index.ts";
import type { Repeatable, Resource, Variable } from "../../../runtimes/terraform/config/blocks.ts";
import type { Configuration, ModuleNode } from "../../../runtimes/terraform/config/index.ts";
import { bindProvider, providerKey, providerSource } from "../../../runtimes/terraform/config/providers.ts";
import { referencesOf } from "../../../runtimes/terraform/eval/references.ts";
import { Problems } from "../../../runtimes/terraform/syntax/problems.ts";
import type { Expression } from "../../../runtimes/terraform/syntax/tree.ts";
import { EPHEMERAL, type TfValue, typeToJson } from "../../../runtimes/terraform/values/index.ts";
import type { ProviderSources } from "../provider-sources.ts";
import { describeBody, describeExpression } from "./expressions.ts";
import type { PlanSchemas } from "./schemas.ts";
import { knownPart, MASK, masked } from "./values.ts";

function shown(value: TfValue, showSecrets: boolean): Value | undefined {
  return knownPart(showSecrets ? toPlinthValue(value) : masked(toPlinthValue(value)));
}

function mapEntries<T>(map: ReadonlyMap<string, T>, describe: (item: T, name: string) => unknown): object | undefined {
  return map.size > 0 ? Object.fromEntries([...map].map(([name, item]) => [name, describe(item, name)])) : undefined;
}

/** An ephemeral variable is in no plan. */
export function describeVariables({ variables }: Configuration, showSecrets: boolean): object | undefined {
  const lasting = new Map([...variables].filter(([, value]) => (value.deepMarks & EPHEMERAL) === 0));
  return mapEntries(lasting, (value) => ({ value: shown(value, showSecrets) }));
}

export async function describeConfiguration(
  configuration: Configuration,
  schemas: PlanSchemas,
  sourceOf: ProviderSources,
  showSecrets: boolean,
): Promise<object> {
  const providers = new Map<string, object>();
  const catalogOf = (source: string): Promise<Catalog | undefined> =>
    schemas.ofPackage(terraformPackageName(source), configuration.providers.get(source)?.version);

  /** Adds a provider configuration to `provider_config`, and gives its key there. */
  async function noteProvider(node: ModuleNode, name: string, alias: string | undefined): Promise<string> {
    const { source, block, node: home, alias: homeAlias } = bindProvider(node, { name, alias });
    const required = [...home.module.requiredProviders.values()].find((each) => each.source === source);
    const local = { name: block?.name ?? required?.name ?? name, alias: homeAlias };
    const module = home.path.map((call) => `module.${call}`).join(".");
    const key = (module && `${module}:`) + providerKey(local);
    if (providers.has(key)) return key;
    const settings = block && (await catalogOf(source))?.native.settings.type;
    providers.set(key, {
      ...local,
      full_name: sourceOf(terraformPackageName(source)) ?? source,
      version_constraint: required?.version ?? block?.version,
      module_address: module || undefined,
      expressions: block && settings && describeBody(block.body, settings, showSecrets, "provider"),
    });
    return key;
  }

  async function describeResource(node: ModuleNode, resource: Resource): Promise<object> {
    const { mode, type, name, provider, body, provisioners } = resource;
    const schema = (await catalogOf(providerSource(node.module, provider.name)))?.native.find(mode, type);
    return {
      ...{ address: blockAddress(resource), mode, type, name },
      provider_config_key: await noteProvider(node, provider.name, provider.alias),
      provisioners: provisioners.length > 0 ? provisioners.map(describeProvisioner) : undefined,
      expressions: schema && describeBody(body, schema.type, showSecrets),
      schema_version: schema?.version ?? 0,
      ...describeRepetition(resource),
    };
  }

  async function describeModule(node: ModuleNode): Promise<object> {
    const { module, children } = node;
    for (const { name, alias } of module.providers.values()) await noteProvider(node, name, alias);
    const resources: object[] = [];
    for (const resource of module.component ? [] : module.resources.values())
      resources.push(await describeResource(node, resource));
    const modules = new Map<string, object>();
    for (const [name, child] of children) modules.set(name, await describeModule(child));
    return {
      outputs: mapEntries(module.outputs, ({ sensitive, value, dependsOn, description }) => ({
        sensitive: sensitive || undefined,
        expression: describeExpression(value, sensitive && !showSecrets),
        depends_on: addressesIn(dependsOn),
        description,
      })),
      resources: resources.length > 0 ? resources : undefined,
      module_calls: mapEntries(children, (child, name) => describeCall(child, modules.get(name), showSecrets)),
      variables: mapEntries(module.variables, (variable) => describeVariable(variable, showSecrets)),
    };
  }

  const root = await describeModule(configuration.root);
  return { provider_config: mapEntries(providers, (each) => each), root_module: root };
}

function describeCall(
  { call, origin, module }: ModuleNode,
  described: object | undefined,
  showSecrets: boolean,
): object {
  const isHidden = (name: string): boolean => !showSecrets && module.variables.get(name)?.sensitive === true;
  return {
    source: origin?.source,
    expressions: call && mapEntries(call.inputs, (input, name) => describeExpression(input, isHidden(name))),
    ...(call && describeRepetition(call)),
    module: described,
    version_constraint: origin?.constraint,
  };
}

function describeVariable(variable: Variable, showSecrets: boolean): object {
  const { type, default: fallback, description, sensitive, ephemeral, deprecated } = variable;
  return {
    type: type.kind === "dynamic" ? undefined : typeToJson(type),
    default: fallback && (sensitive && !showSecrets ? MASK : shown(fallback, showSecrets)),
    description,
    required: fallback ? undefined : true,
    sensitive: sensitive || undefined,
    ephemeral: ephemeral || undefined,
    deprecated,
  };
}

function describeProvisioner({ type, body }: Resource["provisioners"][number]): object {
  return {
    type,
    expressions: mapEntries(body.attributes(new Problems()), (each) => describeExpression(each.expression)),
  };
}

function describeRepetition({ count, forEach, dependsOn }: Repeatable): object {
  return {
    count_expression: count && describeExpression(count),
    for_each_expression: forEach && describeExpression(forEach),
    depends_on: addressesIn(dependsOn),
  };
}

function addressesIn(expressions: readonly Expression[]): string[] | undefined {
  const references = expressions.flatMap((expression) => referencesOf(expression, new Problems()));
  return references.length > 0 ? references.map(({ address }) => address) : undefined;
}
