import { type Diagnostic, diagnosticsOf, isPlinthError, PlinthError } from "../../model/diagnostic.ts";
import { formatPath } from "../../model/property-path.ts";
import type { CallContext, ResourceState, Subject } from "../../model/provider.ts";
import { isMissingSettings, isUncertainFailure, UncertainFailure } from "../../model/provider-error.ts";
import { own, secretOf, type Value, type ValueMap } from "../../model/value.ts";
import { containsSecret } from "../../model/value-walk.ts";
import { describeFailure } from "../../sdk/failure.ts";
import type { HandlerContext, PackageHost, PackageLog, ResourceContext } from "../../sdk/package/context.ts";
import type { Report } from "../../sdk/package/definition.ts";
import type { Shape } from "../../sdk/package/type.ts";
import { type ConformOptions, conform } from "./conform.ts";
import type { Caller, Containment } from "./containment.ts";
import { runUnowned } from "./process-hooks.ts";
import { SecretGuard } from "./secret-guard.ts";

/** What the calls to one provider instance have in common. */
export interface PackageInstance {
  readonly host: PackageHost;
  readonly config: ValueMap;
  readonly client: unknown;
  /** Fires when the calls that are running are asked to stop. */
  readonly cancelled: AbortSignal;
  /** The built-in packages are our own code, and need none. */
  readonly containment?: Containment | undefined;
}

type SubjectWithPrior = Subject & { readonly prior?: ResourceState };

/** One request to a package: it validates what goes in, and keeps secrets out of what the handler says. */
export class Call implements Caller {
  readonly guard: SecretGuard;
  readonly instance: PackageInstance;
  readonly context: CallContext;
  readonly #inputs: ValueMap;
  readonly #subject: SubjectWithPrior | undefined;
  #signal: AbortSignal | undefined;

  constructor(instance: PackageInstance, context: CallContext, inputs: ValueMap, subject?: SubjectWithPrior) {
    const prior = subject?.prior;
    const earlier = prior ? [prior.inputs, prior.outputs, prior.private ?? {}] : [];
    this.guard = new SecretGuard([inputs, instance.config], earlier, subject?.name);
    this.instance = instance;
    this.context = context;
    this.#inputs = inputs;
    this.#subject = subject;
  }

  get urn(): Caller["urn"] {
    return this.#subject?.urn;
  }

  get aborted(): boolean {
    return this.context.signal.aborted || this.instance.cancelled.aborted;
  }

  /** Made on first use: joining signals costs more than the rest of a call, and most handlers never look. */
  get signal(): AbortSignal {
    this.#signal ??= AbortSignal.any([this.context.signal, this.instance.cancelled]);
    return this.#signal;
  }

  /** The same call with the inputs that a handler found, which may hold more secrets. */
  withInputs(inputs: ValueMap): Call {
    if (inputs === this.#inputs) return this;
    const prior = this.#subject?.prior ?? { id: "", inputs: this.#inputs, outputs: {} };
    return new Call(this.instance, this.context, inputs, this.#subject && { ...this.#subject, prior });
  }

  log(diagnostic: Diagnostic): void {
    runUnowned(() => this.context.log(this.redact(diagnostic)));
  }

  redact(diagnostic: Diagnostic): Diagnostic {
    return this.guard.redactDiagnostic(diagnostic);
  }

  handlerContext<Extra extends object>(extra: Extra): HandlerContext & Extra {
    return Object.assign(new BaseContext(this, this.#inputs), extra);
  }

  resourceContext({ urn, type, name }: Subject): ResourceContext<unknown> {
    return this.handlerContext({ client: this.instance.client, urn, type, name });
  }

  /** Runs the author's code. Whatever it throws becomes a `PlinthError` that holds no secret. */
  async run<T>(handler: () => T | Promise<T>): Promise<T> {
    const { containment } = this.instance;
    containment?.throwIfFailed();
    try {
      return await (containment ? containment.run(handler, this) : handler());
    } catch (error) {
      if (isMissingSettings(error)) throw error;
      // The author's frames are in the detail, so the position is left to be that of the resource in the program.
      const diagnostics = isPlinthError(error)
        ? diagnosticsOf(error)
        : describeFailure(error).map(({ source: _, ...diagnostic }) => diagnostic);
      const redacted = diagnostics.map((diagnostic) => this.redact(diagnostic));
      throw isUncertainFailure(error) ? new UncertainFailure(redacted) : new PlinthError(redacted);
    }
  }

  /** Runs a `check` hook, and throws all that it reports. */
  check(noun: string, hook: (report: Report) => unknown): Promise<void> {
    return this.run(async () => {
      const problems: Diagnostic[] = [];
      await hook((property, message, hint) => {
        const path = typeof property === "string" ? [property] : property;
        problems.push({ severity: "error", message: `${noun} \`${formatPath(path)}\` ${message}`, hint, path });
      });
      if (problems.length > 0) throw new PlinthError(problems);
    });
  }
}

class BaseContext implements HandlerContext {
  readonly directory: string;
  readonly environment: PackageHost["environment"];
  readonly preview: boolean;
  readonly timeoutMs: number | undefined;
  readonly marked: ValueMap;
  readonly #call: Call;

  constructor(call: Call, marked: ValueMap) {
    this.directory = call.instance.host.directory;
    this.environment = call.instance.host.environment;
    this.preview = call.context.preview;
    this.timeoutMs = call.context.timeoutMs;
    this.marked = marked;
    this.#call = call;
  }

  get signal(): AbortSignal {
    return this.#call.signal;
  }

  get log(): PackageLog {
    return {
      debug: (message) => this.#call.log({ severity: "debug", message: String(message) }),
      info: (message) => this.#call.log({ severity: "info", message: String(message) }),
      warn: (message, hint) => this.#call.log({ severity: "warning", message: String(message), hint }),
    };
  }

  // Properties and not methods, so that handlers can destructure them.
  readonly status = (message: string): void =>
    runUnowned(() => this.#call.context.status(this.#call.guard.redact(String(message))));
  readonly isSecret = (input?: string): boolean =>
    containsSecret(input === undefined ? this.marked : (own(this.marked, input) ?? null));
  readonly secret = markSecret;
}

function markSecret<T>(value: T): T {
  return value === undefined ? value : (secretOf(value as Value) as T);
}

/** {@link conform}, throwing every error at once. Warnings go to `context`, if there is one. */
export function validate(values: ValueMap, shape: Shape, options: ConformOptions, context?: CallContext): ValueMap {
  const { values: valid, problems } = conform(values, shape, options);
  if (problems.length === 0) return valid;
  for (const problem of problems) if (problem.severity === "warning") context?.log(problem);
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new PlinthError(errors);
  return valid;
}

export function warnIfDeprecated(token: string, advice: string | undefined, context: CallContext): void {
  if (advice) context.log({ severity: "warning", message: `${token} is deprecated`, hint: advice });
}
