/** Plain data, with secrets in the clear. In a preview, parts may be unknown: see `isUnknown`. */
// biome-ignore lint/suspicious/noExplicitAny: a test names the shape where it wants one checked, and reads freely elsewhere.
export type Properties = Record<string, any>;

export interface MockResource<Inputs = Properties> {
  readonly type: string;
  readonly name: string;
  readonly inputs: Inputs;
  /** Set if the resource is updated, read or imported. */
  readonly id?: string;
  /** The settings of the provider that serves it. */
  readonly config: Properties;
}

export interface MockCall<Args = Properties> {
  readonly token: string;
  readonly args: Args;
  /** The settings of the provider that serves it. */
  readonly config: Properties;
}

// Declared as a method, so that a mock may narrow its parameter to the inputs that it knows.
type Mock<Request> = { answer(request: Request): object | undefined | Promise<object | undefined> }["answer"];

/** What stands in for providers. A mock that throws fails its step. `secretValue` marks a secret in what it returns. */
export interface Mocks {
  /** By type, or `*` for all others. What it returns, with any `id`, is laid over the inputs to give the outputs. */
  readonly resources?: { readonly [type: string]: Mock<MockResource> };
  /** By token, or `*` for all others. Calling a function or method that has no mock is an error. */
  readonly functions?: { readonly [token: string]: Mock<MockCall> };
  /** The outputs of other stacks, by the name that a `StackReference` uses. */
  readonly stacks?: { readonly [stack: string]: object };
}
