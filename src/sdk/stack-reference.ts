import { PlinthError } from "../model/diagnostic.ts";
import { STACK_REFERENCE_TYPE } from "../model/urn.ts";
import { own } from "../model/value.ts";
import { didYouMean } from "../util/suggest.ts";
import { resolveDeeply } from "./combinators.ts";
import { Abandoned, NotKnownYet } from "./failure.ts";
import type { CustomResourceOptions } from "./options.ts";
import { outputFrom } from "./output.ts";
import type { Input, Output } from "./output-types.ts";
import { isPlainObject, open, pick, type Resolved, unknown } from "./resolved.ts";
import { CustomResource } from "./resource.ts";
import { stateOf } from "./resource-state.ts";
import { callerOf } from "./source.ts";

export interface StackReferenceArgs {
  /** The other stack. By default, the reference's own name. */
  readonly name?: Input<string>;
}

/** One of the two is set, unless there is no such output. */
export interface StackReferenceOutputDetails {
  readonly value?: unknown;
  readonly secretValue?: unknown;
}

/** The outputs of another stack, as of its last update. The types given to its methods are taken on trust. */
export class StackReference extends CustomResource {
  declare readonly name: Output<string>;
  declare readonly secretOutputNames: Output<string[]>;

  constructor(name: string, args?: StackReferenceArgs, opts?: CustomResourceOptions) {
    const stack = args?.name ?? name;
    const props = { name: stack, outputs: undefined, secretOutputNames: undefined };
    super(STACK_REFERENCE_TYPE, name, props, { ...opts, id: stack });
  }

  /** It is secret only if that output is. */
  getOutput<T = unknown>(name: Input<string>): Output<T | undefined> {
    return outputFrom(this.#read(name, false));
  }

  /** Fails the run if the stack has no such output. */
  requireOutput<T = unknown>(name: Input<string>): Output<T> {
    return outputFrom(this.#read(name, true), callerOf(this.requireOutput));
  }

  async getOutputDetails(name: string): Promise<StackReferenceOutputDetails> {
    const { value, secret } = await this.#readPlain(name, false);
    return secret ? { secretValue: value } : { value };
  }

  /** Refuses a secret. */
  getOutputValue<T = unknown>(name: string): Promise<T | undefined> {
    return this.#readPublic(name, false) as Promise<T | undefined>;
  }

  /** Refuses a secret. */
  requireOutputValue<T = unknown>(name: string): Promise<T> {
    return this.#readPublic(name, true) as Promise<T>;
  }

  async #read(name: Input<string>, required: boolean): Promise<Resolved> {
    const all = await resolveDeeply({
      key: name,
      stack: this.name,
      outputs: this.outputs,
      secret: this.secretOutputNames,
    });
    if (all.failed) throw new Abandoned();
    const { key, stack, outputs, secret } = open(all).value as Record<string, unknown>;
    if (typeof key !== "string" || !isPlainObject(outputs)) return unknown(all.dependencies);
    if (own(outputs, key) === undefined && required) {
      const names = Object.keys(outputs);
      throw new PlinthError(`the stack ${JSON.stringify(stack)} has no output ${JSON.stringify(key)}`, {
        hint: didYouMean(key, names) ?? (names.length > 0 ? `It has ${names.join(", ")}.` : "It has no outputs."),
      });
    }
    if (own(outputs, key) === undefined) return { ...all, value: undefined };
    const found = pick(pick(all, "outputs"), key);
    return Array.isArray(secret) && secret.includes(key) ? { ...found, secret: true } : found;
  }

  async #readPlain(name: string, required: boolean): Promise<{ value: unknown; secret: boolean }> {
    const { value, whollyKnown, secrets } = open(await this.#read(name, required));
    if (whollyKnown) return { value, secret: secrets.length > 0 };
    const { session: programRun, source } = stateOf(this);
    const reason = `the program awaits the output ${JSON.stringify(name)} of a stack that is not known yet`;
    programRun.monitor.markUndecided({ kind: "children", parent: programRun.monitor.run.stackUrn, reason, source });
    throw new NotKnownYet(reason);
  }

  async #readPublic(name: string, required: boolean): Promise<unknown> {
    const { value, secret } = await this.#readPlain(name, required);
    if (!secret) return value;
    throw new PlinthError(
      `the stack output ${JSON.stringify(name)} is a secret, and a plain value would not stay one`,
      {
        hint: `Use ${required ? "requireOutput" : "getOutput"}, which returns an Output.`,
      },
    );
  }
}
