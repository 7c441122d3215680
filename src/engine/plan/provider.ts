import { diffProperties } from "../../model/diff.ts";
import { packageOf } from "../../model/urn.ts";
import { own } from "../../model/value.ts";
import type { ResourceRecord } from "../../state/record.ts";
import { supersede } from "../apply/run-step.ts";
import { plannedInputs } from "../approval/guard.ts";
import { ProviderInstance } from "../providers/instance.ts";
import type { Settlement } from "../resolve/declaration.ts";
import { choiceOf } from "../resolve/default-providers.ts";
import { applyIgnoreChanges } from "./ignore-changes.ts";
import { checkStep, done, inPlaceOf, putIfChanged, type Request } from "./request.ts";

/**
 * Config that reaches the same place changes the provider's record. Any other config gets a record of its own, and the
 * old one stays for the resources that have not moved yet.
 */
export async function settleProvider(request: Request): Promise<Settlement> {
  const { run, declaration, desired, prior } = request;
  const { urn, goal } = declaration;
  const version = goal.options.version ?? own(desired.inputs, "version");
  const choice = choiceOf({ ...goal.options, version: typeof version === "string" ? version : undefined });
  const found = await run.options.providers.resolve(packageOf(goal.type), choice);
  const isDefault = declaration.parent === undefined;
  const given = isDefault && found.readsStackConfig ? Object.fromEntries(run.info.config) : desired.inputs;
  const config = prior ? applyIgnoreChanges(prior.inputs, given, desired.ignoreChanges) : given;
  const spec = { urn, isDefault, package: found, config };
  const instance = await ProviderInstance.check(run, spec, prior?.inputs, true);
  await run.admit(instance.config);

  const move = prior && (await run.providers.compare(prior, instance));
  const base =
    prior && move === "same"
      ? inPlaceOf(prior, desired)
      : { ...desired, key: run.ledger.newKey(), id: asUuid(run.seedFor(urn)) };
  const record: ResourceRecord = {
    ...base,
    inputs: instance.config,
    outputs: instance.config,
    package: found.identity,
  };
  const changes = prior ? diffProperties(prior.inputs, record.inputs) : [];
  const changed = changes.length > 0 || move !== "same" || prior?.package?.version !== found.identity.version;
  const op = !prior ? "create" : move === "different" ? "replace" : changed ? "update" : "same";

  checkStep(request, op, plannedInputs(config, instance.config));
  if (prior && prior.key !== record.key) run.ledger.put(record, supersede(prior));
  else putIfChanged(run, record);
  run.providers.declare(instance, record.key, prior?.urn ?? urn);
  const reason = op === "replace" ? `its config ${instance.known ? "points" : "may point"} somewhere else` : undefined;
  run.report.step({ op, record, prior, changes, reason, source: goal.source }).finish();
  return done(record);
}

/** Pulumi's provider IDs are UUIDs. Taking it from the seed makes it the same in a preview and its update. */
function asUuid(hex: string): string {
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}
