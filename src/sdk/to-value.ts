import { PlinthError } from "../model/diagnostic.ts";
import type { Goal, OutputPosition } from "../model/goal.ts";
import { formatPath } from "../model/property-path.ts";
import type { Urn } from "../model/urn.ts";
import {
  type ArchiveMembers,
  ArchiveValue,
  type AssetSource,
  AssetValue,
  exactInteger,
  isArchive,
  isAsset,
  isMap,
  isSecret,
  isUnknown,
  ResourceRef,
  secretOf,
  setOwn,
  unwrapSecret,
  type Value,
  type ValueMap,
} from "../model/value.ts";
import { mapValues } from "../model/value-walk.ts";
import { type Archive, Asset, isAssetOrArchive } from "./asset.ts";
import { describeValue } from "./check-options.ts";
import { Abandoned } from "./failure.ts";
import { below, Gathering, isRecordLike, pathOf, TOP, type Trail, whenAll } from "./gather.ts";
import { isOutput, isThenable, lazyOutput } from "./output.ts";
import { isPlainObject, known, listDependencies, NO_DEPENDENCIES, type Resolved } from "./resolved.ts";
import type { Resource } from "./resource.ts";
import { awaitResource, isResource, stateOf } from "./resource-state.ts";
import { tryCurrentRun } from "./scope.ts";

/** The values that assets came from, so that handing one back keeps its hash. */
export const assetOrigins: WeakMap<Asset | Archive, AssetValue | ArchiveValue> = new WeakMap();

export interface SerializeOptions {
  /** What to do with a part that cannot be a value. By default it is refused. */
  readonly unfit?: "skip" | "warn";
  /** A reference to a resource is no dependency on it. */
  readonly looseReferences?: boolean;
  /** Write a resource as an object of its outputs, not as a reference. */
  readonly expandResources?: boolean;
}

const MAX_PATH_SHOWN = 10;

class Serializing extends Gathering {
  readonly positions: OutputPosition[] = [];
  readonly #subject: string;
  readonly #options: SerializeOptions;

  constructor(subject: string, options: SerializeOptions) {
    super();
    this.#subject = subject;
    this.#options = options;
  }

  protected scalar(value: unknown, trail: Trail): unknown {
    if (typeof value === "bigint") return exactInteger(value);
    // Programs export helpers, and components take callbacks.
    if (typeof value === "function" && this.#options.unfit) return undefined;
    if (typeof value === "function" || typeof value === "symbol") return this.refuse(`is a ${typeof value}`, trail);
    return value;
  }

  protected object(value: object, trail: Trail): unknown {
    if (isResource(value)) {
      return this.#options.expandResources ? this.entries(value, trail) : this.#reference(value, trail);
    }
    if (isAssetOrArchive(value)) return assetOrigins.get(value) ?? this.#asset(value, trail);
    // An instance among a component's arguments may be anything, such as a client that holds credentials.
    const fit = this.#options.unfit === "skip" ? isPlainObject(value) : isRecordLike(value);
    return fit ? this.entries(value, trail) : this.refuse(`is ${describeValue(value)}`, trail);
  }

  protected override cycle(value: object, trail: Trail): unknown {
    return isResource(value) ? this.visit(value.urn, trail) : super.cycle(value, trail);
  }

  protected override output(resolved: Resolved, trail: Trail): unknown {
    if (resolved.dependencies !== NO_DEPENDENCIES || !(resolved.value instanceof ResourceRef)) {
      this.positions.push({ path: pathOf(trail), dependencies: listDependencies(resolved.dependencies) });
    }
    return super.output(resolved, trail);
  }

  protected override secret(content: unknown): unknown {
    return content === undefined ? undefined : super.secret(content);
  }

  protected list(items: unknown[]): unknown {
    return items.map((item) => item ?? null);
  }

  protected map(entries: [string, unknown][]): unknown {
    const map: Record<string, unknown> = {};
    for (const [key, item] of entries) if (item !== undefined) setOwn(map, key, item);
    return map;
  }

  protected refuse(reason: string, trail: Trail): undefined {
    if (this.#options.unfit === "skip") return;
    const path = pathOf(trail);
    const place = `${formatPath(path.slice(0, MAX_PATH_SHOWN))}${path.length > MAX_PATH_SHOWN ? "..." : ""}`;
    const message = `${this.#subject}: ${place ? `\`${place}\`` : "the value"} ${reason}`;
    const hint = "Use strings, numbers, booleans, lists, plain objects, assets, resources, and outputs of those.";
    if (!this.#options.unfit) this.problem ??= { error: new PlinthError(message, { hint }) };
    else tryCurrentRun()?.monitor.log({ severity: "warning", message: `${message}, so it is left out`, hint });
  }

  #reference(resource: Resource, trail: Trail): unknown {
    const state = stateOf(resource);
    const resolve = async (): Promise<Resolved> => {
      const { urn, id } = await awaitResource(state, state.identity());
      if (!this.#options.looseReferences) this.dependencies.push(urn);
      return known(new ResourceRef(urn, id));
    };
    return this.visit(lazyOutput(resolve), trail);
  }

  #asset(asset: Asset | Archive, trail: Trail): unknown {
    return whenAll([this.entries(asset, trail)], ([fields]) => {
      const [key, content] = Object.entries(fields as ValueMap)[0] ?? [];
      if (key === "assets" && isMap(content) && Object.values(content).every((m) => isAsset(m) || isArchive(m))) {
        return new ArchiveValue({ assets: content as ArchiveMembers });
      }
      if (key === "assets") return this.refuse("is an archive that holds something other than assets", trail);
      const text = unwrapSecret(content);
      if (isUnknown(text)) return content;
      if (typeof text !== "string") return this.refuse("is an asset that was not made from a string", trail);
      const source = { [key as "path"]: text } as AssetSource & { path: string };
      const value = Asset.isInstance(asset) ? new AssetValue(source) : new ArchiveValue(source);
      return isSecret(content) ? secretOf(value) : value;
    });
  }

  /** Throws if the value is not available. */
  check(): void {
    if (this.problem) throw this.problem.error;
    if (this.failed) throw new Abandoned();
  }
}

export type SerializedInputs = Required<Pick<Goal, "inputs" | "inputDependencies" | "inputOutputs">>;

export interface PendingInputs {
  /** Absent if nothing has to be waited for. It never rejects. */
  readonly arrived: Promise<unknown> | undefined;
  /** The inputs that have arrived. Throws if one of them failed. */
  take(): SerializedInputs;
}

/** Starts to turn properties into values. Throws at once for what is wrong already. `subject` is for messages. */
export function startSerializing(props: object, subject: string, options: SerializeOptions = {}): PendingInputs {
  if (typeof props !== "object" || isOutput(props) || isThenable(props) || Array.isArray(props)) {
    if (options.unfit) return startSerializing({}, subject);
    throw new PlinthError(`${subject}: the properties must be an object, but are ${describeValue(props)}`, {
      hint: "Pass an object. Its entries may be outputs and promises.",
    });
  }
  const waits: Promise<unknown>[] = [];
  // Bindings list every output of the type, as `undefined`.
  const entries = Object.entries(props).filter(([, given]) => given !== undefined);
  const parts = entries.map(([key, given]) => {
    const walk = new Serializing(subject, options);
    const part = { key, walk, value: walk.visit(given, below(TOP, props, key)) };
    if (walk.problem) throw walk.problem.error;
    if (part.value instanceof Promise) waits.push(part.value.then((value: unknown) => Object.assign(part, { value })));
    return part;
  });
  const take = (): SerializedInputs => {
    const inputs: Record<string, Value> = {};
    const inputDependencies = new Map<string, Urn[]>();
    for (const { key, walk, value } of parts) {
      walk.check();
      if (value instanceof Promise) continue;
      if (value !== undefined) setOwn(inputs, key, value as Value);
      const urns = walk.dependencies.length > 0 ? listDependencies(walk.dependencies) : [];
      if (urns.length > 0) inputDependencies.set(key, urns);
    }
    const inputOutputs = parts.flatMap(({ walk }) => walk.positions);
    return { inputs, inputDependencies, inputOutputs };
  };
  return { arrived: waits.length > 0 ? Promise.all(waits) : undefined, take };
}

/** Properties as values, with the resources behind each. */
export async function serializeInputs(
  props: object,
  subject: string,
  options?: SerializeOptions,
): Promise<SerializedInputs> {
  const pending = startSerializing(props, subject, options);
  await pending.arrived;
  return pending.take();
}

/** The outputs of a component or a stack: an object, or a promise or output of one. */
export async function serializeOutputs(given: unknown, subject: string, options?: SerializeOptions): Promise<ValueMap> {
  const walk = new Serializing(`the outputs of ${subject}`, { unfit: "warn", ...options });
  const whole = (await walk.visit(given, TOP)) as Value | undefined;
  walk.check();
  const outputs = unwrapSecret(whole) ?? {};
  if (isUnknown(outputs)) return {};
  if (isMap(outputs)) return isSecret(whole) ? mapValues(outputs, secretOf) : outputs;
  throw new PlinthError(`the outputs of ${subject} must be an object, but are ${describeValue(outputs)}`, {
    hint: "Give each value a name, as in `{ url }`.",
  });
}
