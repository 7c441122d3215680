import { PlinthError } from "../../../model/diagnostic.ts";
import type { Goal } from "../../../model/goal.ts";
import { isProviderType, packageOf, parseUrn, STACK_REFERENCE_TYPE, type Urn } from "../../../model/urn.ts";
import {
  isMap,
  isSecret,
  isUnknown,
  own,
  ResourceRef,
  secretOf,
  type Unknown,
  unwrapSecret,
  type Value,
} from "../../../model/value.ts";
import type { Step } from "../check/graph.ts";
import type { Member } from "../check/members.ts";
import { ANY, conform, describeValue } from "../conform.ts";
import { type Expr, literalText, type Resource } from "../syntax/tree.ts";
import { Evaluation } from "./evaluation.ts";
import { type Instance, instantiate, Undecided } from "./instances.ts";
import { plainValue } from "./options.ts";
import { oneResource } from "./resource-values.ts";
import { allDone, type Scope, type Tracked } from "./scope.ts";

export function declareResource(scope: Scope, resource: Resource, step: Step): Promise<Tracked> {
  const member = scope.run.analysis.members.get(resource) as Member;
  const declare = async (instance: Instance): Promise<Value> => {
    const registration = await scope.run.monitor.register(await goalFor(scope, resource, member, step, instance));
    scope.run.remember(registration);
    return new ResourceRef(registration.urn, registration.id);
  };
  return instantiate({ scope, declaration: resource, type: member.token, declare });
}

async function goalFor(
  scope: Scope,
  resource: Resource,
  member: Member,
  step: Step,
  instance: Instance,
): Promise<Goal> {
  const { token, component, signature, schema } = member;
  const { parent = scope.parent, ...chosen } = instance.options;
  const inputs = new Map<string, Value>();
  const inputDependencies = new Map<string, Urn[]>();
  for (const [name, { value, uses }] of await readProperties(scope, resource.properties, instance.each)) {
    if (value === null) continue;
    const property = signature && own(signature.inputs, name);
    const sent = new Evaluation(scope);
    const typed = conform(sent.consume(value), property?.type ?? ANY, { schema });
    inputs.set(name, property?.secret ? secretOf(typed) : typed);
    inputDependencies.set(name, [...new Set([...uses, ...sent.uses])]);
  }

  const reading = new Evaluation(scope, instance.each);
  const idOf = (value: Value): string | Unknown => {
    if (value === null) throw new PlinthError("the ID is null");
    return plainValue("id", reading.consume(value), { kind: "string" }) as string | Unknown;
  };
  if (token === STACK_REFERENCE_TYPE && !inputs.has("name")) inputs.set("name", resource.key);
  const stackName = token === STACK_REFERENCE_TYPE ? inputs.get("name") : undefined;
  const id = resource.id ? await reading.read(resource.id, idOf) : stackName && idOf(stackName);

  // Pulumi's plugins leave it to the SDK to mark the outputs that their schema calls secret.
  const secrets = Object.entries(component || isProviderType(token) ? {} : (signature?.outputs ?? {}))
    .filter(([name, { secret }]) => secret && name !== "id")
    .map(([name]) => name);
  const listed = [...defaultProviders(scope, step), ...(chosen.providers ?? [])];
  const ownPackage = listed.findLast((urn) => packageOf(parseUrn(urn).type) === packageOf(token));
  return {
    kind: component ? "remote" : "custom",
    type: token,
    name: instance.name,
    parent,
    inputs: Object.fromEntries(inputs),
    inputDependencies,
    options: {
      ...chosen,
      ...(component || isProviderType(token) ? { providers: listed } : { provider: chosen.provider ?? ownPackage }),
      id: id as string | Unknown | undefined,
      dependsOn: [...(chosen.dependsOn ?? []), ...reading.uses],
      additionalSecretOutputs: [...new Set([...(chosen.additionalSecretOutputs ?? []), ...secrets])],
    },
    source: resource.source,
  };
}

/** The `defaultProvider` resources that a step is given. One that `when` left out does not count. */
export function defaultProviders({ values }: Scope, { providers }: Step): Urn[] {
  return providers.flatMap(({ key }) => {
    const value = values.get(key)?.value ?? null;
    const provider = value === null ? [] : oneResource(value, "provider");
    if (isUnknown(provider)) throw new Undecided("the default provider");
    return provider;
  });
}

/** Each property with its own dependencies, unless they all come from one expression. */
export async function readProperties(scope: Scope, expr: Expr, each?: Tracked): Promise<Map<string, Tracked>> {
  if (expr.kind === "map" && expr.entries.every(({ key }) => key.kind === "literal")) {
    const entries = expr.entries.map(
      async ({ key, value }) => [literalText(key) ?? "", await Evaluation.track(scope, value, each)] as const,
    );
    return new Map(await allDone(entries));
  }
  const { value: marked, uses } = await Evaluation.track(scope, expr, each);
  const map = unwrapSecret(marked) ?? {};
  if (isUnknown(map)) throw new Undecided("the map of properties");
  if (!isMap(map))
    throw new PlinthError(`expected a map of properties, not ${describeValue(map)}`, { source: expr.source });
  return new Map(
    Object.entries(map).map(([name, value]) => [name, { value: isSecret(marked) ? secretOf(value) : value, uses }]),
  );
}
