// Calls a `Provider` in the order that the engine does, for tests that have no need of the engine itself.
import { randomBytes } from "node:crypto";
import { type Diagnostic, diagnosticsOf, isPlinthError } from "../../src/model/diagnostic.ts";
import type { CallContext, PriorState, Provider, ProviderPackage } from "../../src/model/provider.ts";
import { makeUrn, providerType } from "../../src/model/urn.ts";
import type { ValueMap } from "../../src/model/value.ts";

export const urnFor = (type: string, name: string) => makeUrn({ stack: "dev", project: "test", type, name });

export class ProviderDriver {
  readonly logs: Diagnostic[] = [];
  readonly statuses: string[] = [];
  readonly provider: Provider;
  readonly urn;

  constructor(providerPackage: ProviderPackage) {
    this.provider = providerPackage.instantiate((diagnostic) => this.logs.push(diagnostic));
    this.urn = urnFor(providerType(providerPackage.identity.name), "default");
  }

  context(overrides: Partial<CallContext> = {}): CallContext {
    return {
      preview: false,
      signal: new AbortController().signal,
      log: (diagnostic) => this.logs.push(diagnostic),
      status: (message) => this.statuses.push(message),
      ...overrides,
    };
  }

  checkConfig(config: ValueMap) {
    return this.provider.checkConfig({ urn: this.urn, config }, this.context());
  }

  async diffConfig(prior: ValueMap, config: ValueMap) {
    const request = { urn: this.urn, prior: await this.checkConfig(prior), config: await this.checkConfig(config) };
    return this.provider.diffConfig(request, this.context());
  }

  async configure(config: ValueMap = {}) {
    await this.provider.configure(await this.checkConfig(config), this.context());
    return this;
  }

  /** The calls for one resource. */
  resource(type: string, name = "subject") {
    const { provider } = this;
    const subject = { urn: urnFor(type, name), type, name };
    const seed = randomBytes(32).toString("hex");
    const request = (inputs: ValueMap, prior?: PriorState) => ({ ...subject, inputs, prior, ignoreChanges: [], seed });
    const plan = (inputs: ValueMap, prior?: PriorState, context?: Partial<CallContext>) =>
      provider.plan(request(inputs, prior), this.context(context));
    return {
      request,
      plan,
      preview: (inputs: ValueMap, prior?: PriorState) => plan(inputs, prior, { preview: true }),
      /** Plans and applies a create, or with a prior state an update. */
      apply: async (inputs: ValueMap, prior?: PriorState, context?: Partial<CallContext>) =>
        provider.apply(request(inputs, prior), await plan(inputs, prior, context), this.context(context)),
      read: (prior: PriorState) => provider.read({ ...subject, prior }, this.context()),
      import: (id: string, inputs: ValueMap = {}, purpose: "read" | "adopt" = "adopt") =>
        provider.import({ ...subject, id, inputs, purpose }, this.context()),
      delete: (prior: PriorState) => provider.delete({ ...subject, prior }, this.context()),
      recover: async (inputs: ValueMap) => provider.recover?.({ ...subject, inputs }, this.context()),
    };
  }
}

/** The diagnostics of work that has to fail with a `PlinthError`. */
export async function failureOf(work: Promise<unknown>): Promise<Diagnostic[]> {
  try {
    await work;
  } catch (error) {
    if (isPlinthError(error)) return diagnosticsOf(error);
    throw error;
  }
  throw new Error("it was expected to fail, but succeeded");
}
