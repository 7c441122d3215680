// What a function declares, and the one place where arguments that are null, unknown or marked are dealt with.
import {
  convert,
  DYNAMIC,
  type Marks,
  notNull,
  type TfType,
  type TfValue,
  typeKind,
  unknownValue,
  unmarkDeep,
  ValueError,
  withMarks,
} from "../values/index.ts";

export interface Parameter {
  readonly name: string;
  readonly type: TfType;
  /** Otherwise a null argument is an error. */
  readonly allowNull?: boolean;
  /** Otherwise an unknown argument makes the result unknown. A known argument may always hold unknown parts. */
  readonly allowUnknown?: boolean;
  /** Otherwise an argument whose type is not decided makes the result, and its type, unknown. */
  readonly allowDynamic?: boolean;
  /** Otherwise the argument arrives without marks, and the result gets them all, even if it is unknown. */
  readonly allowMarked?: boolean;
}

export interface TfFunction {
  readonly parameters: readonly Parameter[];
  readonly variadic?: Parameter | undefined;
  /** The result's type. A function that computes it also sees unknown arguments, and may refuse them. */
  readonly returns: TfType | ((args: readonly TfValue[], host: FunctionHost) => TfType);
  /** Whether an unknown result is certain not to be null. */
  readonly neverNull?: boolean;
  run(args: readonly TfValue[], returnType: TfType, host: FunctionHost): TfValue;
}

/** What the functions that are not pure need from the run and from the evaluator. */
export interface FunctionHost {
  /** The folder that relative paths start from. */
  readonly baseDirectory: string;
  /** While planning, `timestamp`, `uuid` and `bcrypt` are unknown. */
  readonly planning: boolean;
  /** In RFC 3339 form. Without it, `plantimestamp` is unknown. */
  readonly planTimestamp?: string | undefined;
  /** Evaluates a template that sees only these variables. It limits the depth of templates that render templates. */
  renderTemplate(source: string, filename: string, variables: ReadonlyMap<string, TfValue>): TfValue;
  /** Reads the text of a `.tfvars` file as an object. */
  parseVariables?(source: string): TfValue;
}

export class FunctionError extends ValueError {
  /** The position of the argument at fault, if one is. */
  readonly argument: number | undefined;
  /** The message without `detail`. */
  readonly summary: string;

  /** Whatever quotes an argument goes in `detail`, which is left out if an argument is sensitive or ephemeral. */
  constructor(summary: string, argument?: number, detail?: string) {
    super(detail === undefined ? summary : `${summary}: ${detail}`);
    this.argument = argument;
    this.summary = summary;
  }
}

export function callFunction(fn: TfFunction, given: readonly TfValue[], host: FunctionHost): TfValue {
  checkCount(fn, given.length);
  const args: TfValue[] = [];
  let [marks, unknown, dynamic] = [0, false, false];
  let handledMarks = 0;
  for (let index = 0; index < given.length; index++) {
    const parameter = (fn.parameters[index] ?? fn.variadic) as Parameter;
    const argument = accept(parameter, given[index] as TfValue, index);
    if (argument.kind === "null" && !parameter.allowNull && !dynamic)
      throw new FunctionError(`the argument "${parameter.name}" must not be null`, index);
    if (argument.kind === "unknown" && !parameter.allowUnknown) unknown = true;
    if (!parameter.allowDynamic && typeKind(argument) === "dynamic") dynamic = true;
    if (parameter.allowMarked) handledMarks |= argument.deepMarks;
    else marks |= argument.deepMarks;
    args.push(parameter.allowMarked ? argument : unmarkDeep(argument));
  }
  if (dynamic) return withMarks(DYNAMIC, marks);
  try {
    const type = typeof fn.returns === "function" ? fn.returns(args, host) : fn.returns;
    const result = unknown ? unknownValue(type) : fn.run(args, type, host);
    return withMarks(fn.neverNull ? notNull(result) : result, marks);
  } catch (error) {
    if (error instanceof RangeError) throw new FunctionError("the result is too large or too deeply nested");
    throw error instanceof ValueError ? asFunctionError(error, marks, handledMarks) : error;
  }
}

function checkCount({ parameters, variadic }: TfFunction, count: number): void {
  const missing = parameters[count];
  if (missing) throw new FunctionError(`the argument "${missing.name}" is missing`);
  if (count > parameters.length && !variadic) {
    const expected = `${parameters.length} argument${parameters.length === 1 ? "" : "s"}`;
    throw new FunctionError(`the function takes ${expected}, not ${count}`, parameters.length);
  }
}

function accept(parameter: Parameter, argument: TfValue, index: number): TfValue {
  try {
    return convert(argument, parameter.type);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const reason = argument.deepMarks === 0 ? error.message : error.reason;
    throw new FunctionError(`the argument "${parameter.name}" is not valid: ${reason}`, index);
  }
}

/** Leaves out whatever could show a secret. `removed` are the marks that the function itself did not get to see. */
function asFunctionError(error: ValueError, removed: Marks, seen: Marks): FunctionError {
  const secret = (removed | seen) !== 0;
  if (!(error instanceof FunctionError)) return new FunctionError(secret ? error.reason : error.message);
  const safe = !secret || (removed === 0 && error.message === error.summary);
  return safe ? error : new FunctionError(error.summary, error.argument);
}
