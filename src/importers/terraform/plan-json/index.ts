// A preview in the form that `tofu show -json PLAN` prints, for policy checkers and cost estimators.

import { Redactor } from "../../../engine/report/redactor.ts";
import type { Value } from "../../../model/value.ts";
import { containsUnknown } from "../../../model/value-walk.ts";
import {
  formatModuleAddress,
  formatResourceAddress,
  type ModuleAddress,
  type ResourceAddress,
} from "../../../protocols/terraform/address.ts";
import { toExactJson } from "../../../protocols/terraform/values/wire.ts";
import { toPlinthValue } from "../../../runtimes/terraform/boundary/index.ts";
import { timestampNow } from "../../../runtimes/terraform/functions/timestamps.ts";
import type { Outcome } from "../../../stack/operation.ts";
import type { LaunchedProgram } from "../../../stack/runtimes/table.ts";
import type { StackStorage } from "../../../stack/storage.ts";
import { providerSources } from "../provider-sources.ts";
import { Addresses } from "./addresses.ts";
import { dataChange, type PlannedChange, type Preview, plannedChanges } from "./changes.ts";
import { describeChecks } from "./checks.ts";
import { driftedResources } from "./drift.ts";
import { describeOutputs } from "./outputs.ts";
import { PlanSchemas } from "./schemas.ts";
import { knownPart, sensitiveMask, unknownMask } from "./values.ts";

/** The release whose format this is. Some readers refuse a plan that names none. */
const TERRAFORM_VERSION = "1.11.0";

export async function formatPlanJson(
  storage: StackStorage,
  program: LaunchedProgram,
  { run, state }: Outcome,
  showSecrets = false,
): Promise<string> {
  const { configuration, dataSources, checks } = program;
  const preview: Preview = { steps: run.steps, prior: state.records, planned: run.records, showSecrets };
  const sourceOf = providerSources(storage.project, state.origin, configuration);
  const schemas = new PlanSchemas(storage.workspace.packages(), [...preview.prior, ...preview.planned], sourceOf);
  const reads = [...(dataSources?.values() ?? [])].map((read) => dataChange(read, sourceOf, showSecrets));
  const addresses = new Addresses(run.steps);
  const all = [...reads, ...(await plannedChanges(preview, addresses, schemas))];
  const drift = await driftedResources(preview, run.findings.reads, addresses, schemas);
  const changes = all.filter(
    ({ actions, address }) => actions.length > 0 && (address.mode !== "data" || actions[0] === "read"),
  );
  const undecided = all.filter(({ actions }) => actions.length === 0);
  const outputs = describeOutputs(preview, configuration?.root.module.outputs.values());
  const described = configuration && (await import("./configuration.ts"));
  const plan = {
    format_version: "1.2",
    terraform_version: TERRAFORM_VERSION,
    variables: configuration && described?.describeVariables(configuration, showSecrets),
    planned_values: valuesOf(changes, "after", outputs.planned),
    resource_drift: drift.length > 0 ? drift.map(resourceChange) : undefined,
    resource_changes: changes.map(resourceChange),
    ...(undecided.length > 0 && {
      complete: false,
      deferred_changes: undecided.map((change) => ({ reason: "unknown", resource_change: resourceChange(change) })),
    }),
    output_changes: outputs.changes,
    prior_state: {
      format_version: "1.0",
      terraform_version: TERRAFORM_VERSION,
      values: valuesOf(all, "before", outputs.prior),
    },
    configuration:
      configuration && described
        ? await described.describeConfiguration(configuration, schemas, sourceOf, showSecrets)
        : { root_module: {} },
    checks: checks && describeChecks(checks.blocks(), redacting(program, preview)),
    timestamp: program.planTimestamp ?? timestampNow(),
    errored: false,
  };
  return `${toExactJson(plan as unknown as Value)}\n`;
}

/** A message that the configuration does not call sensitive may still hold a provider's copy of a secret. */
function redacting({ configuration, dataSources }: LaunchedProgram, preview: Preview): (text: string) => string {
  if (preview.showSecrets) return (text) => text;
  const redactor = new Redactor();
  for (const { inputs, outputs } of [...preview.prior, ...preview.planned]) redactor.learn(inputs, outputs);
  for (const value of configuration?.variables.values() ?? []) redactor.learn(toPlinthValue(value));
  for (const { value } of dataSources?.values() ?? []) redactor.learn(toPlinthValue(value));
  return (text) => redactor.text(text);
}

function identify(address: ResourceAddress, provider: string): object {
  const { mode, type, name, key } = address;
  return { address: formatResourceAddress(address), mode, type, name, index: key, provider_name: provider };
}

function resourceChange(change: PlannedChange): object {
  const { address, previousAddress, before, after, replacePaths, importId } = change;
  return {
    ...identify(address, change.provider),
    previous_address: previousAddress && formatResourceAddress(previousAddress),
    module_address: formatModuleAddress(address.module) || undefined,
    deposed: change.deposed,
    change: {
      actions: change.actions,
      before: knownPart(before),
      after: knownPart(after),
      after_unknown: containsUnknown(after) ? unknownMask(after) : {},
      before_sensitive: sensitiveMask(before),
      after_sensitive: sensitiveMask(after),
      replace_paths: replacePaths.length > 0 ? replacePaths : undefined,
      importing: importId === undefined ? undefined : { id: importId },
    },
    action_reason: change.reason,
  };
}

interface ModuleValues {
  address?: string;
  resources?: object[];
  child_modules?: ModuleValues[];
}

function valuesOf(changes: readonly PlannedChange[], side: "before" | "after", outputs: object | undefined): object {
  const root: ModuleValues = {};
  const modules = new Map([["", root]]);
  const moduleAt = (module: ModuleAddress): ModuleValues => {
    const address = formatModuleAddress(module);
    const known = modules.get(address);
    if (known) return known;
    const [parent, child] = [moduleAt(module.slice(0, -1)), { address }];
    parent.child_modules ??= [];
    parent.child_modules.push(child);
    modules.set(address, child);
    return child;
  };
  for (const change of changes.filter((each) => each[side] !== null)) {
    const { address, provider, schemaVersion, deposed, [side]: values } = change;
    const module = moduleAt(address.module);
    module.resources ??= [];
    module.resources.push({
      ...identify(address, provider),
      schema_version: schemaVersion,
      values: knownPart(values),
      sensitive_values: sensitiveMask(values),
      deposed_key: deposed,
    });
  }
  return { outputs, root_module: root };
}
