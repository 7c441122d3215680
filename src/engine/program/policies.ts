// Checks an update against its policy packs: each resource before its step, and the whole stack at the end.
import { markCredentials } from "../../model/credentials.ts";
import { type Diagnostic, type DiagnosticContext, PlinthError } from "../../model/diagnostic.ts";
import type { PolicyPack, PolicyPackLauncher, PolicyResource } from "../../model/policy.ts";
import { copySecretMarks } from "../../model/secrecy.ts";
import { isSecret, own, secretOf, type ValueMap } from "../../model/value.ts";
import { equivalent, mapValues, rewrite } from "../../model/value-walk.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { StepContext } from "../apply/run-step.ts";
import { instanceFor, type ResourceRequest } from "../plan/request.ts";
import type { ResourceStep } from "../plan/step.ts";
import { changedKeys, describeOtherTokens, describeRemediation, describeViolation } from "../report/policy.ts";
import { Halted } from "../report/run-status.ts";
import { hashAssets } from "../resolve/assets.ts";
import { type Declaration, outcomeOf } from "../resolve/declaration.ts";
import type { DesiredRecord } from "../resolve/needs.ts";
import type { Registry } from "../resolve/registry.ts";

type Planner = (request: ResourceRequest) => Promise<ResourceStep>;
type Log = (diagnostic: Diagnostic) => void;

interface Remediation {
  readonly before: ValueMap;
  readonly after: ValueMap;
  /** A policy could not run yet, because it reads an unknown value. */
  readonly deferred: boolean;
}

/** Runs the packs for as long as `use` takes. If one cannot start, `use` is not called. */
export async function withPolicies(
  context: StepContext,
  launchers: readonly PolicyPackLauncher[],
  use: (policies: Policies) => Promise<void>,
): Promise<void> {
  const processes = launchers.map((launch) => launch(context.info, (diagnostic) => context.report.log(diagnostic)));
  try {
    const ready = Promise.all(processes.map((each) => each.ready));
    const packs = await Promise.race([ready, context.status.stopping]);
    if (packs) await use(new Policies(context, packs));
  } finally {
    await Promise.all(processes.map((each) => each.stop()));
  }
}

export class Policies {
  readonly #context: StepContext;
  readonly #packs: readonly PolicyPack[];

  constructor(context: StepContext, packs: readonly PolicyPack[]) {
    this.#context = context;
    this.#packs = packs;
  }

  /**
   * Plans a resource's step from its remediated inputs, and validates them. As in Pulumi, the packs come after the
   * provider's check and before its diff. If the provider does both in one call, they remediate before it and validate after.
   */
  async plan(request: ResourceRequest, planner: Planner): Promise<ResourceStep> {
    const { declaration, desired } = request;
    if (desired.kind === "external" || desired.internal) return planner(request);
    const instance = desired.kind === "custom" ? await instanceFor(request) : undefined;
    if (instance?.known && instance.hasSeparateCheck) return this.#planAfterCheck(request, planner);
    const log = (diagnostic: Diagnostic): void => this.#context.report.log(diagnostic);
    const remediation = await this.#remediate(declaration, desired, log);
    const step = await planner({ ...request, desired: { ...desired, inputs: remediation.after } });
    await this.#analyze(declaration, { ...desired, inputs: step.record.inputs }, log);
    return noteRemediation(step, remediation);
  }

  /** A replacement is checked a second time. If that gives other inputs, such as a new name, the packs see those too. */
  async #planAfterCheck(request: ResourceRequest, planner: Planner): Promise<ResourceStep> {
    const { declaration, desired } = request;
    const shown = new Set<string>();
    const log: Log = (diagnostic) => {
      const text = `${diagnostic.message}\n${diagnostic.detail}`;
      if (!shown.has(text)) this.#context.report.log(diagnostic);
      shown.add(text);
    };
    let last: Remediation | undefined;
    const review = async (checked: ValueMap): Promise<ValueMap> => {
      if (last && equivalent(last.before, checked)) return last.after;
      last = await this.#remediate(declaration, { ...desired, inputs: checked }, log);
      await this.#analyze(declaration, { ...desired, inputs: last.after }, log);
      return last.after;
    };
    const step = await planner({ ...request, review });
    if (last) return noteRemediation(withRemediatedInputs(step, last), last);
    await this.#analyze(declaration, { ...desired, inputs: step.record.inputs }, log);
    return step;
  }

  /** For a program that ran to its end. If a resource failed, the stack is not validated. */
  async analyzeStack(registry: Registry): Promise<void> {
    const { ledger, report, status } = this.#context;
    const declarations = [...registry.all()];
    if (status.halted || declarations.some(({ result }) => !result || outcomeOf(result) !== "ok")) return;
    const members = declarations.flatMap((declaration) => {
      const record = ledger.tryGet(declaration.result?.key);
      return record && !record.internal ? [{ declaration, record }] : [];
    });
    const resources = members.map(({ declaration, record }) => {
      // In a preview, a provider may not say what the outputs will be.
      const properties = declaration.result?.complete ? record.outputs : { ...record.inputs, ...record.outputs };
      return this.#resource(declaration, record, properties);
    });
    for (const violation of await this.#askAll((pack) => pack.analyzeStack(resources))) {
      const subject = violation.urn && registry.tryFind(violation.urn);
      report.log(describeViolation(violation, subject ? placeOf(subject) : { urn: this.#context.info.stackUrn }));
    }
    this.#warnOfOtherTokens(members.map(({ record }) => record));
  }

  #warnOfOtherTokens(records: readonly ResourceRecord[]): void {
    const { ledger, report } = this.#context;
    const managed = records.filter(({ kind }) => kind === "custom");
    const others = managed.filter(
      ({ type, provider }) => !this.#packs.every((pack) => pack.expectsToken(type, ledger.tryGet(provider)?.package)),
    );
    const warning = describeOtherTokens(others, managed);
    if (warning) report.log(warning);
  }

  /** One pack after another, so that each sees what the one before has changed. */
  async #remediate(declaration: Declaration, desired: DesiredRecord, log: Log): Promise<Remediation> {
    const { report, info } = this.#context;
    let { inputs } = desired;
    let deferred = false;
    for (const pack of this.#packs) {
      for (const result of await this.#unlessForced(pack.remediate(this.#resource(declaration, desired, inputs)))) {
        if (!("inputs" in result)) {
          log(describeViolation(result, placeOf(declaration)));
          deferred = info.preview;
          continue;
        }
        const remediated = await hashAssets(this.#keepSecrets(result.inputs, inputs), info.directory);
        report.redactor.learn(remediated);
        const keys = changedKeys(inputs, remediated);
        if (keys.length === 0) continue;
        const policy = { ...result.policy, before: report.show(inputs), after: report.show(remediated) };
        log(describeRemediation(policy, keys, placeOf(declaration)));
        inputs = remediated;
      }
    }
    return { before: desired.inputs, after: inputs, deferred };
  }

  /** A pack reads secrets in the clear, so it may hand one back without its mark, or copy it to another input. */
  #keepSecrets(remediated: ValueMap, before: ValueMap): ValueMap {
    const { redactor } = this.#context.report;
    const changed = new Set(changedKeys(before, remediated));
    return mapValues(copySecretMarks(remediated, before), (value, key) => {
      if (!changed.has(key)) return value;
      return rewrite(value, (part) => {
        if (isSecret(part)) return part;
        return typeof part === "string" && redactor.text(part) !== part ? secretOf(part) : undefined;
      });
    });
  }

  /** A preview goes on after a mandatory violation, to show those of the resource's dependents too. */
  async #analyze(declaration: Declaration, record: DesiredRecord, log: Log): Promise<void> {
    const { info } = this.#context;
    const resource = this.#resource(declaration, record, record.inputs);
    const violations = await this.#askAll((pack) => pack.analyze(resource));
    const diagnostics = violations.map((violation) => describeViolation(violation, placeOf(declaration)));
    if (!info.preview && diagnostics.some(({ severity }) => severity === "error")) throw new PlinthError(diagnostics);
    for (const diagnostic of diagnostics) log(diagnostic);
  }

  async #askAll<T>(ask: (pack: PolicyPack) => Promise<T[]>): Promise<T[]> {
    return (await this.#unlessForced(Promise.all(this.#packs.map(ask)))).flat();
  }

  async #unlessForced<T>(answer: Promise<T[]>): Promise<T[]> {
    const result = await Promise.race([answer, this.#context.calls.whenForced.then(() => undefined)]);
    if (!result) throw new Halted();
    return result;
  }

  #resource({ urn, goal, aliases }: Declaration, record: DesiredRecord, properties: ValueMap): PolicyResource {
    const { ledger, report } = this.#context;
    const { type, protect, ignoreChanges, additionalSecretOutputs, timeouts } = record;
    const provider = ledger.tryGet(record.provider);
    // A pack may quote any of these in a violation.
    report.redactor.learn(
      record.kind === "provider" ? markCredentials(properties) : properties,
      provider && markCredentials(provider.inputs),
    );
    return {
      ...{ urn, type, properties, protect, ignoreChanges, additionalSecretOutputs, timeouts },
      provider: provider && { urn: provider.urn, type: provider.type, properties: provider.inputs },
      parent: ledger.tryGet(record.parent)?.urn,
      dependencies: ledger.urnsOf(record.dependencies),
      propertyDependencies: new Map(
        Object.entries(record.propertyDependencies ?? {}).map(([name, keys]) => [name, ledger.urnsOf(keys)]),
      ),
      deleteBeforeReplace: goal.options.deleteBeforeReplace,
      aliases: aliases.map((alias) => alias.urn),
    };
  }
}

const placeOf = ({ urn, goal }: Declaration): DiagnosticContext => ({ urn, source: goal.source });

/** Counts remediated inputs among the declared ones, so that a saved plan refuses an update that remediates differently. */
function withRemediatedInputs(step: ResourceStep, { before, after }: Remediation): ResourceStep {
  const changes = changedKeys(before, after).map((key) => [key, own(after, key) ?? null]);
  return {
    ...step,
    declared: { ...step.declared, inputs: { ...step.declared.inputs, ...Object.fromEntries(changes) } },
  };
}

/** Lets a saved plan allow what a remediation changes, if that could not run in the plan's preview. */
function noteRemediation(step: ResourceStep, { before, after, deferred }: Remediation): ResourceStep {
  const remediated = changedKeys(before, after);
  if (remediated.length === 0 && !deferred) return step;
  return { ...step, declared: { ...step.declared, remediated, awaitsRemediation: deferred || undefined } };
}
