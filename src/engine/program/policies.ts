// Holds an update to its policy packs: each resource before its step, and the whole stack at the end.
import { markCredentials } from "../../model/credentials.ts";
import { type DiagnosticContext, PlinthError } from "../../model/diagnostic.ts";
import type { PolicyPack, PolicyPackLauncher, PolicyResource } from "../../model/policy.ts";
import { copySecretMarks } from "../../model/secrecy.ts";
import type { Urn } from "../../model/urn.ts";
import { isSecret, secretOf, type ValueMap } from "../../model/value.ts";
import { mapValues, rewrite } from "../../model/value-walk.ts";
import type { RecordKey } from "../../state/record.ts";
import type { StepContext } from "../apply/run-step.ts";
import type { ResourceRequest } from "../plan/request.ts";
import type { ResourceStep } from "../plan/step.ts";
import { changedKeys, describeOtherTokens, describeRemediation, describeViolation } from "../report/policy.ts";
import { Halted } from "../report/run-status.ts";
import { hashAssets } from "../resolve/assets.ts";
import { type Declaration, outcomeOf } from "../resolve/declaration.ts";
import type { DesiredRecord } from "../resolve/needs.ts";
import type { Registry } from "../resolve/registry.ts";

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

  /** Plans a resource's step from its remediated inputs, and checks the inputs that its provider then plans. */
  async plan(
    request: ResourceRequest,
    planner: (request: ResourceRequest) => Promise<ResourceStep>,
  ): Promise<ResourceStep> {
    const { declaration, desired } = request;
    if (desired.kind === "external" || desired.internal) return planner(request);
    const inputs = await this.#remediate(declaration, desired);
    const step = await planner({ ...request, desired: { ...desired, inputs } });
    await this.#analyze(declaration, this.#resource(declaration, desired, step.record.inputs));
    return step;
  }

  /** For a program that ran to its end. A stack of which a part failed is not judged. */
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
    const others = describeOtherTokens(
      ledger,
      members.map(({ record }) => record),
    );
    if (others) report.log(others);
  }

  /** One pack after another, so that each sees what the one before has changed. */
  async #remediate(declaration: Declaration, desired: DesiredRecord): Promise<ValueMap> {
    const { report, info } = this.#context;
    let { inputs } = desired;
    for (const pack of this.#packs) {
      for (const result of await this.#unlessForced(pack.remediate(this.#resource(declaration, desired, inputs)))) {
        if (!("inputs" in result)) {
          report.log(describeViolation(result, placeOf(declaration)));
          continue;
        }
        const remediated = await hashAssets(this.#keepSecrets(result.inputs, inputs), info.directory);
        report.redactor.learn(remediated);
        const keys = changedKeys(inputs, remediated);
        if (keys.length === 0) continue;
        const policy = { ...result.policy, before: report.show(inputs), after: report.show(remediated) };
        report.log(describeRemediation(policy, keys, placeOf(declaration)));
        inputs = remediated;
      }
    }
    return inputs;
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
  async #analyze(declaration: Declaration, resource: PolicyResource): Promise<void> {
    const { info, report } = this.#context;
    const violations = await this.#askAll((pack) => pack.analyze(resource));
    const diagnostics = violations.map((violation) => describeViolation(violation, placeOf(declaration)));
    if (!info.preview && diagnostics.some(({ severity }) => severity === "error")) throw new PlinthError(diagnostics);
    for (const diagnostic of diagnostics) report.log(diagnostic);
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
    const urnsOf = (keys: readonly RecordKey[] = []): Urn[] => keys.flatMap((key) => ledger.tryGet(key)?.urn ?? []);
    const provider = ledger.tryGet(record.provider);
    // Whatever a pack is shown, it may quote.
    report.redactor.learn(
      record.kind === "provider" ? markCredentials(properties) : properties,
      provider && markCredentials(provider.inputs),
    );
    return {
      ...{ urn, type, properties, protect, ignoreChanges, additionalSecretOutputs, timeouts },
      provider: provider && { urn: provider.urn, type: provider.type, properties: provider.inputs },
      parent: ledger.tryGet(record.parent)?.urn,
      dependencies: urnsOf(record.dependencies),
      propertyDependencies: new Map(
        Object.entries(record.propertyDependencies ?? {}).map(([name, keys]) => [name, urnsOf(keys)]),
      ),
      deleteBeforeReplace: goal.options.deleteBeforeReplace,
      aliases: aliases.map((alias) => alias.urn),
    };
  }
}

const placeOf = ({ urn, goal }: Declaration): DiagnosticContext => ({ urn, source: goal.source });
