import type { Diagnostic, SourcePosition } from "../../model/diagnostic.ts";
import type { Goal, GoalOptions, PackageChoice, TransformResult } from "../../model/goal.ts";
import type { DeferredScope, MethodCall, MethodResult, Registration, RunInfo } from "../../model/monitor.ts";
import type { FailedOperation, NamedErrorHook, NamedResourceHook } from "../../model/named-hook.ts";
import type { PackageSchema } from "../../model/schema.ts";
import type { HookSubject } from "../../model/step-hook.ts";
import type { Urn } from "../../model/urn.ts";
import type { Value } from "../../model/value.ts";
import { decodeValue, encodeValue, type Json, openTransit, TRANSIT } from "../../model/value-json.ts";

/** The pipe between the engine and a program, in the program's process. */
export const CHANNEL_FD = 3;

declare const CARRIES: unique symbol;
/** The JSON form of a `T`. */
export type Wire<T> = { readonly [CARRIES]: T };

export interface Codec<T> {
  encode(value: T): Wire<T>;
  decode(wire: Wire<T>): T;
}

function codec<T, Form>(encode: (value: T) => Form, decode: (form: Form) => T): Codec<T> {
  return { encode, decode } as unknown as Codec<T>;
}

/** For an object that is plain JSON but for the given fields. */
function record<T extends object>(fields: { readonly [Key in keyof T]?: Codec<Exclude<T[Key], undefined>> }): Codec<T> {
  const entries = Object.entries(fields) as [string, Codec<unknown>][];
  const convert = (from: object, direction: keyof Codec<unknown>): T => {
    const copy: Record<string, unknown> = { ...from };
    for (const [key, field] of entries) if (copy[key] !== undefined) copy[key] = field[direction](copy[key] as never);
    return copy as T;
  };
  return codec<T, object>(
    (object) => convert(object, "encode"),
    (form) => convert(form, "decode"),
  );
}

function valueCodec<T extends Value>(): Codec<T> {
  return codec<T, Json>(
    (value) => encodeValue(value, TRANSIT),
    (json) => decodeValue(json, openTransit) as T,
  );
}

function leftOut<T>(): Codec<T> {
  return { encode: () => undefined, decode: () => undefined } as unknown as Codec<T>;
}

const dependencies = codec<ReadonlyMap<string, readonly Urn[]>, [string, readonly Urn[]][]>(
  (map) => [...map],
  (entries) => new Map(entries),
);
const config = codec<RunInfo["config"], [string, Json][]>(
  (map) => [...map].map(([key, value]) => [key, encodeValue(value, TRANSIT)]),
  (entries) => new Map(entries.map(([key, json]) => [key, decodeValue(json, openTransit)])),
);
const options = record<GoalOptions>({ id: valueCodec(), replacementTrigger: valueCodec() });

/** Transforms stay in the process that has their code. */
export type BareGoal = Omit<Goal, "transforms">;

export const VALUE: Codec<Value> = valueCodec();
export const RUN_INFO: Codec<RunInfo> = record<RunInfo>({ config });
export const GOAL: Codec<BareGoal> = record<BareGoal>({
  inputs: valueCodec(),
  inputDependencies: dependencies,
  options,
});
export const TRANSFORM_RESULT: Codec<TransformResult> = record<TransformResult>({
  inputs: valueCodec(),
  inputDependencies: dependencies,
  options,
});
/** `change` is left out: the SDK has no use for it, and it would send a resource's outputs a second time. */
export const REGISTRATION: Codec<Registration> = record<Registration>({
  id: valueCodec(),
  outputs: valueCodec(),
  change: leftOut(),
  outputDependencies: dependencies,
});
export const CALL: Codec<MethodCall> = record<MethodCall>({ args: valueCodec(), argDependencies: dependencies });
export const METHOD_RESULT: Codec<MethodResult> = record<MethodResult>({
  outputs: valueCodec(),
  outputDependencies: dependencies,
});

const state = record<NonNullable<HookSubject["old"]>>({
  inputs: valueCodec(),
  outputs: valueCodec(),
  private: valueCodec(),
});
export const HOOK_SUBJECT: Codec<HookSubject> = record<HookSubject>({
  old: state,
  new: state as Codec<NonNullable<HookSubject["new"]>>,
});

export type HookHandle = Omit<NamedResourceHook, "run"> | Omit<NamedErrorHook, "run">;

export interface TransformHandle {
  readonly id: number;
  readonly source?: SourcePosition | undefined;
}

/** What a program's process asks of the engine's: the `Monitor`, and how the program ended. */
export interface EngineMethods {
  register(goal: Wire<BareGoal>, transforms: readonly TransformHandle[]): Promise<Wire<Registration>>;
  registerOutputs(urn: Urn, outputs: Wire<Value>): Promise<void>;
  getResource(urn: Urn): Promise<Wire<Registration>>;
  invoke(request: Wire<MethodCall>): Promise<Wire<Value>>;
  /** Gives `undefined` for an unknown result. */
  call(request: Wire<MethodCall>): Promise<Wire<MethodResult> | undefined>;
  schema(packageName: string, choice: PackageChoice): Promise<PackageSchema | undefined>;
  addTransform(transform: TransformHandle): void;
  addInvokeTransform(id: number): void;
  registerHook(id: number, hook: HookHandle): void;
  /** The program has hooks, and has declared everything. It is answered when they are no longer needed. */
  stayAlive(): Promise<void>;
  markUndecided(scope: DeferredScope): void;
  log(diagnostic: Diagnostic): void;
  status(urn: Urn, message: string): void;
  ended(failures: readonly Diagnostic[]): void;
}

export interface ProgramMethods {
  start(run: Wire<RunInfo>, main: string): void;
  transform(id: number, goal: Wire<BareGoal>): Promise<Wire<TransformResult> | undefined>;
  /** With `failure`, an error hook, which says whether to try again. */
  runHook(id: number, subject: Wire<HookSubject>, failure?: FailedOperation): Promise<boolean>;
  transformInvoke(id: number, request: Wire<MethodCall>): Promise<Wire<MethodCall> | undefined>;
}
