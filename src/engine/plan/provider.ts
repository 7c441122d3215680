import { markCredentials } from "../../model/credentials.ts";
import { diffProperties } from "../../model/diff.ts";
import { packageOf } from "../../model/urn.ts";
import { isSecret, own, UNKNOWN, type ValueMap } from "../../model/value.ts";
import { containsSecret, rewriteMap } from "../../model/value-walk.ts";
import { choiceOf } from "../resolve/default-providers.ts";
import { applyIgnoreChanges } from "./ignore-changes.ts";
import { declaredAs, inPlaceOf, type ResourceRequest } from "./request.ts";
import type { DeclaredAs, RecordStep } from "./step.ts";

/**
 * Config that reaches the same place changes the provider's record. Any other config gets a record of its own, and the
 * old one stays for the resources that have not moved yet.
 */
export async function planProvider(request: ResourceRequest): Promise<RecordStep> {
  const { context, declaration, desired, prior } = request;
  const { providers } = context;
  const { urn, goal } = declaration;
  const version = goal.options.version ?? own(desired.inputs, "version");
  const choice = choiceOf({ ...goal.options, version: typeof version === "string" ? version : undefined });
  const found = await providers.pool.resolve(packageOf(goal.type), choice);
  const isDefault = declaration.parent === undefined;
  const given = isDefault && found.readsStackConfig ? Object.fromEntries(context.info.config) : desired.inputs;
  const config = protectCredentials(
    request,
    prior ? applyIgnoreChanges(prior.inputs, given, desired.ignoreChanges) : given,
  );
  const instance = await providers.check({ urn, isDefault, package: found, config }, prior?.inputs);

  const move = prior && (await providers.compare(prior, instance));
  const base =
    prior && move === "same"
      ? inPlaceOf(prior, desired)
      : { ...desired, key: context.ledger.newKey(), id: asUuid(context.seedFor(urn)) };
  const stored = instance.storedConfig;
  const changes = prior ? diffProperties(prior.inputs, stored) : [];
  const changed = changes.length > 0 || move !== "same" || prior?.package?.version !== found.identity.version;
  const op = !prior ? "create" : move === "different" ? "replace" : changed ? "update" : "same";
  const declared = declaredAs(request, op, config, stored);
  return {
    action: "record",
    op,
    record: { ...base, inputs: stored, outputs: stored, package: found.identity },
    prior,
    serves: instance,
    declared: goal.internal ? whereItPoints(declared) : declared,
    complete: true,
    changes,
    reason: op === "replace" ? `its config ${instance.known ? "points" : "may point"} somewhere else` : undefined,
    source: goal.source,
  };
}

/**
 * Marks credentials as secret, unless that would be the first secret of a stack in use: storing it would make a key that
 * only this machine has, and lock the rest of the team out. The settings of an internal provider are stored without the
 * user having declared a resource for them, so those are always marked.
 */
function protectCredentials({ context, declaration }: ResourceRequest, config: ValueMap): ValueMap {
  const marked = markCredentials(config);
  if (marked === config || declaration.goal.internal) return marked;
  const records = [...context.initial.values()];
  const values = [
    ...context.info.config.values(),
    config,
    ...records.flatMap(({ inputs, outputs }) => [inputs, outputs]),
  ];
  if (records.every(({ kind }) => kind === "component") || containsSecret(values)) return marked;

  context.report.redactor.learn(marked);
  const names = Object.keys(config).filter((name) => marked[name] !== config[name]);
  context.report.warn(
    `the credentials in ${names.map((name) => `\`${name}\``).join(", ")} are stored unencrypted, because the stack has no secrets and so no key yet`,
    {
      urn: declaration.urn,
      source: declaration.goal.source,
      hint: "Choose a key that your team has with `plinth stack change-secrets-provider`, and then pass them as secrets.",
    },
  );
  return config;
}

/** An internal provider's step is not shown, and its credentials may be new in each run. A plan holds it to the rest. */
function whereItPoints({ inputs }: DeclaredAs): DeclaredAs {
  return { op: "same", inputs: rewriteMap(inputs, (value) => (isSecret(value) ? UNKNOWN : undefined)) };
}

/** Pulumi's provider IDs are UUIDs. Taking it from the seed makes it the same in a preview and its update. */
function asUuid(hex: string): string {
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}
