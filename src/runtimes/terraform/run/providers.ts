// Evaluates and registers provider configurations.

import { isCredential } from "../../../model/credentials.ts";
import { Abandoned } from "../../../model/diagnostic.ts";
import { LIFECYCLE_INPUT } from "../../../model/terraform.ts";
import type { Urn } from "../../../model/urn.ts";
import { isUnknown, UNKNOWN, type Unknown } from "../../../model/value.ts";
import { formatKey } from "../../../protocols/terraform/address.ts";
import type { ObjectType } from "../../../protocols/terraform/type.ts";
import { toSettings } from "../boundary/index.ts";
import { decodeBody } from "../eval/decode.ts";
import { evaluate } from "../eval/evaluate.ts";
import { Problems } from "../syntax/problems.ts";
import { positionOf } from "../syntax/source.ts";
import type { Expression } from "../syntax/tree.ts";
import { isMapping, stringType, type TfValue, tryConvert } from "../values/index.ts";
import { allEnded } from "./all-ended.ts";
import { Dependencies } from "./dependencies.ts";
import type { BoundProvider, Node, ProviderNode } from "./graph/node.ts";
import { componentOf } from "./module-component.ts";
import type { ModuleInstance } from "./module-instance.ts";
import { identityOf, passedKey } from "./provider-identity.ts";
import { type Each, instancesOf } from "./repetition.ts";
import type { TerraformRun } from "./run.ts";
import { eachValues, type Place } from "./scope.ts";
import { SecretCopies } from "./secret-copies.ts";

/**
 * Registers the provider that serves a resource, on first need. `place` is the resource instance's. With
 * `listedAs`, it is a provider of that package of the project, with the same settings. `undefined` while the
 * provider's `for_each`, or the key that chooses its instance, is unknown.
 */
export async function providerFor(
  module: ModuleInstance,
  bound: BoundProvider,
  place: Place,
  listedAs?: string,
): Promise<Urn | undefined> {
  const { node, key: choice } = bound;
  const home = module.enclosing(node.graph);
  const key =
    choice && !choice.passedTo
      ? await providerKeyOf(module.run, node, place, choice.expression)
      : passedKey(module, bound);
  const instances = await instancesOfProvider(home, node);
  if (!instances || isUnknown(key)) return undefined;
  const each = instances.get(key);
  if (each) return registerProvider(home, node, each, listedAs);
  const problems = new Problems();
  problems.add(choice?.expression.range ?? node.range, `${node.address} has no instance ${formatKey(key)}`);
  module.run.report(problems);
  throw new Abandoned();
}

/** Registers those of the module's providers that serve something in the state, which may be about to be deleted. */
export async function registerProvidersInUse(module: ModuleInstance): Promise<void> {
  const inUse = (node: ProviderNode, { key }: Each): boolean =>
    module.run.prior.providersInUse.has(identityOf(module, node, key).urn);
  await allEnded(
    [...module.graph.providers.values()]
      .filter((node) => !module.run.leftOut.has(node))
      .map(async (node) => {
        const instances = [...((await instancesOfProvider(module, node))?.values() ?? [])];
        await allEnded(
          instances.filter((each) => inUse(node, each)).map((each) => registerProvider(module, node, each)),
        );
      }),
  );
}

export function providerKeyOf(
  run: TerraformRun,
  node: Node,
  place: Place,
  expression: Expression,
): Promise<string | Unknown> {
  return run.evaluate(place, (scope, problems) => {
    const key = tryConvert(evaluate(expression, scope, problems), stringType);
    if (key?.kind === "string" && key.marks === 0) return key.value;
    if (key && (key.marks === 0 ? key.kind === "unknown" : run.isFromState(node))) return UNKNOWN;
    if (problems.count === 0) problems.add(expression.range, "a provider's key must be a string, and not sensitive");
    return UNKNOWN;
  });
}

function instancesOfProvider(
  home: ModuleInstance,
  node: ProviderNode,
): Promise<ReadonlyMap<Each["key"], Each> | undefined> {
  return home.once(node, async () => {
    const forEach = node.block?.forEach;
    const place = forEach ? (await home.inputsOf(node)).place : { module: home.graph.config, values: new Map() };
    const instances = await home.run.evaluate(place, (scope, problems) =>
      instancesOf({ forEach }, scope, problems, home.run.isFromState(node)),
    );
    return instances && new Map(instances.map((each) => [each.key, each]));
  });
}

function registerProvider(home: ModuleInstance, node: ProviderNode, each: Each, listedAs?: string): Promise<Urn> {
  const { run } = home;
  const source = positionOf(node.range);
  const register = async (): Promise<Urn> => {
    const { urn, type, name } = identityOf(home, { ...node, packageName: listedAs ?? node.packageName }, each.key);
    const { place, dependencies } = await home.inputsOf(node);
    const body = node.block?.isEmpty === false ? node.block.body : undefined;
    const schema = body && (await run.boundary.settingsSchema(node.packageName));
    const secrets = new SecretCopies(Dependencies.secretCopiesOf(dependencies));
    const inputs = await run.evaluate({ ...place, each: eachValues(each) }, (scope, problems) => {
      if (!body || !schema) return {};
      const config = decodeBody(body, settingsMayBeAsked(schema), scope, problems);
      run.providerSecrets.set(
        urn,
        withoutCredentials(schema, config).flatMap((value) => secrets.secretsIn(value)),
      );
      return secrets.concealIn(toSettings(schema, config));
    });
    const dependsOn = await Dependencies.edgesOf(run.monitor, dependencies);
    const { outcome } = await run.monitor.register({
      ...{ kind: "custom", type, name, source, internal: true },
      inputs: listedAs === undefined ? inputs : { [LIFECYCLE_INPUT]: {}, ...inputs },
      parent: await componentOf(home),
      options: { ...(listedAs === undefined && run.choiceOf(node.packageName)), dependsOn },
    });
    if (outcome !== "ok") throw new Abandoned();
    return urn;
  };
  return home.once(node.address + formatKey(each.key) + (listedAs ? ` as ${listedAs}` : ""), () =>
    run.attempt({ source }, register),
  );
}

/** Providers do not copy credentials into resources, and a password such as `root` would be found there by chance. */
function withoutCredentials({ byKey }: ObjectType, config: TfValue): TfValue[] {
  return [...(isMapping(config) ? config.value : [])].flatMap(([key, value]) =>
    byKey.get(key)?.sensitive || (value.kind === "string" && isCredential(key, value.value)) ? [] : value,
  );
}

/** A required setting that the block leaves out is the provider's to report, so that the user can be asked for it. */
export function settingsMayBeAsked(schema: ObjectType): ObjectType {
  const fields = schema.fields.map((field) => (field.required && !field.block ? { ...field, required: false } : field));
  const byKey = new Map(fields.map((field) => [field.key, field]));
  return { ...schema, fields, byKey, byName: byKey };
}
