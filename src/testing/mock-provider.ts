import { messageOf, PlinthError } from "../model/diagnostic.ts";
import type { MethodResult } from "../model/monitor.ts";
import type {
  CallRequest,
  ConfigRequest,
  ConstructRequest,
  ImportRequest,
  Place,
  Plan,
  PlanRequest,
  Provider,
  ResourceState,
  StateRequest,
  Subject,
} from "../model/provider.ts";
import { copySecretMarks, reveal } from "../model/secrecy.ts";
import type { Urn } from "../model/urn.ts";
import { isMap, own, type ValueMap } from "../model/value.ts";
import { equivalent } from "../model/value-walk.ts";
import { structuredValue } from "../stack/config-inputs.ts";
import { didYouMean } from "../util/suggest.ts";
import type { MockCall, Mocks } from "./mocks.ts";

/** Serves any type. Objects hold their inputs, change in place, and never drift. */
export class MockProvider implements Provider {
  readonly #mocks: Mocks;
  readonly #onCall: (call: MockCall) => void;
  #config: ValueMap = {};

  constructor(mocks: Mocks, onCall: (call: MockCall) => void) {
    this.#mocks = mocks;
    this.#onCall = onCall;
  }

  async checkConfig({ config }: ConfigRequest): Promise<ValueMap> {
    return config;
  }

  async diffConfig(): Promise<Place> {
    return "same";
  }

  async configure(config: ValueMap): Promise<void> {
    this.#config = reveal(config);
  }

  async plan({ prior, inputs }: PlanRequest): Promise<Plan> {
    const action = !prior ? "create" : equivalent(prior.inputs, inputs) ? "none" : "update";
    return { action, inputs, outputs: inputs, complete: false };
  }

  apply(request: PlanRequest): Promise<ResourceState> {
    return this.#stateOf(request, request.inputs, request.prior?.id);
  }

  import(request: ImportRequest): Promise<ResourceState> {
    return this.#stateOf(request, request.inputs, request.id);
  }

  async read({ prior }: StateRequest): Promise<ResourceState> {
    return prior;
  }

  async delete(): Promise<void> {}

  async invoke(token: string, args: ValueMap): Promise<ValueMap> {
    const { functions = {} } = this.#mocks;
    const mock = own(functions, token) ?? functions["*"];
    if (!mock) {
      const hint = didYouMean(token, Object.keys(functions)) ?? "Add it to `mocks.functions`.";
      throw new PlinthError(`the function ${token} has no mock`, { hint });
    }
    const call = { token, args: reveal(args), config: this.#config };
    this.#onCall(call);
    return mockResult(token, () => mock(call));
  }

  async construct({ goal, monitor }: ConstructRequest): Promise<MethodResult & { readonly urn: Urn }> {
    const { type, name, parent, inputs } = goal;
    const { urn } = await monitor.register({ kind: "component", type, name, parent, inputs, options: {} });
    const { outputs } = await this.#stateOf({ urn, type, name }, inputs, undefined);
    await monitor.registerOutputs(urn, outputs);
    return { urn, outputs };
  }

  async call({ call }: CallRequest): Promise<MethodResult> {
    return { outputs: await this.invoke(call.token, call.args) };
  }

  async schema(): Promise<undefined> {}
  async cancel(): Promise<void> {}
  async close(): Promise<void> {}

  async #stateOf({ type, name }: Subject, inputs: ValueMap, priorId: string | undefined): Promise<ResourceState> {
    const { resources = {} } = this.#mocks;
    const mock = own(resources, type) ?? resources["*"];
    const request = { type, name, inputs: reveal(inputs), id: priorId, config: this.#config };
    const { id = priorId ?? `${name}-id`, ...outputs } = await mockResult(type, () => mock?.(request));
    if (typeof id !== "string") throw new PlinthError(`the mock of ${type} returned an \`id\` that is not text`);
    return { id, inputs, outputs: { ...inputs, ...copySecretMarks(outputs, inputs) } };
  }
}

export async function mockResult(subject: string, answer: () => unknown): Promise<ValueMap> {
  let result: unknown;
  try {
    result = await answer();
  } catch (error) {
    throw new PlinthError(messageOf(error));
  }
  const value = structuredValue(result ?? {}, `the result of the mock of ${subject}`);
  if (isMap(value)) return value;
  throw new PlinthError(`the mock of ${subject} must return an object`);
}
