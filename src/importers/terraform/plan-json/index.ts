// A preview in the form that `tofu show -json PLAN` prints, for policy checkers and cost estimators.
import { containsUnknown } from "../../../model/value-walk.ts";
import {
  formatModuleAddress,
  formatResourceAddress,
  type ModuleAddress,
  type ResourceAddress,
} from "../../../protocols/terraform/address.ts";
import type { Outcome } from "../../../stack/operation.ts";
import type { LaunchedProgram } from "../../../stack/runtimes/table.ts";
import type { StackStorage } from "../../../stack/storage.ts";
import { providerSources } from "../provider-sources.ts";
import { dataChange, type PlannedChange, type Preview, plannedChanges } from "./changes.ts";
import { stringifyExactly } from "./exact-number.ts";
import { describeOutputs } from "./outputs.ts";
import { PlanSchemas } from "./schemas.ts";
import { knownPart, sensitiveMask, unknownMask } from "./values.ts";

/** The release whose format this is. Some readers refuse a plan that names none. */
const TERRAFORM_VERSION = "1.11.0";

export async function formatPlanJson(
  storage: StackStorage,
  { configuration, dataSources }: LaunchedProgram,
  { run, state }: Outcome,
  showSecrets = false,
): Promise<string> {
  const preview: Preview = { steps: run.steps, prior: state.records, planned: run.records, showSecrets };
  const sourceOf = providerSources(storage.project, state.origin, configuration);
  const schemas = new PlanSchemas(storage.workspace.packages(), [...preview.prior, ...preview.planned], sourceOf);
  const reads = [...(dataSources?.values() ?? [])].map((read) => dataChange(read, sourceOf, showSecrets));
  const all = [...reads, ...(await plannedChanges(preview, schemas))];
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
    timestamp: new Date().toISOString().replace(/\.\d+/, ""),
    errored: false,
  };
  return `${stringifyExactly(plan)}\n`;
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
