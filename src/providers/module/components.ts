// Runs components and their methods, with the SDK speaking to the monitor that the engine hands over.
import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import type { MethodResult } from "../../model/monitor.ts";
import type { CallContext, CallRequest, ConstructRequest } from "../../model/provider.ts";
import type { Urn } from "../../model/urn.ts";
import { isResourceRef, own, UNKNOWN, type ValueMap } from "../../model/value.ts";
import { containsSecret, containsUnknown } from "../../model/value-walk.ts";
import { fromValue, outputOfValue } from "../../sdk/from-value.ts";
import { fromGoalOptions } from "../../sdk/goal-options.ts";
import { NO_PROPERTIES, type Shaped } from "../../sdk/package/erased.ts";
import { namedProperties, propertyOf, type Shape } from "../../sdk/package/type.ts";
import { runUnderMonitor } from "../../sdk/program.ts";
import { resourceFor } from "../../sdk/references.ts";
import { ComponentResource, type Resource } from "../../sdk/resource.ts";
import { isResource, stateOf, urnOf } from "../../sdk/resource-state.ts";
import { serializeInputs } from "../../sdk/to-value.ts";
import { Call, type PackageInstance, validate, warnIfDeprecated } from "./call.ts";
import type { Catalog } from "./catalog.ts";
import { conform, nameProperty } from "./conform.ts";
import { packageBug } from "./outputs.ts";
import { unowned } from "./process-hooks.ts";

type Dependencies = ReadonlyMap<string, readonly Urn[]> | undefined;

export async function constructComponent(
  catalog: Catalog,
  { goal, monitor }: ConstructRequest,
  instance: PackageInstance,
  context: CallContext,
): Promise<MethodResult & { readonly urn: Urn }> {
  const { type, name } = goal;
  const component = catalog.component(type);
  warnIfDeprecated(type, component.deprecated, context);
  const { inputs, waitingFor } = checkInputs(component, goal.inputs, context);
  const call = new Call(instance, context, inputs);
  const undecidedBecause = waitingFor ? [`its input \`${waitingFor}\` is not known yet`] : [];
  let self: ComponentResource | undefined;
  let urn: Promise<Urn> | undefined;

  const body = async (): Promise<MethodResult> => {
    // The engine holds the component's other options, and applies them itself.
    const options = fromGoalOptions(
      { provider: goal.options.provider, providers: goal.options.providers },
      goal.parent,
    );
    const register = (): ComponentResource => {
      self ??= new ComponentResource(type, name, {}, options);
      return self;
    };
    const extra = {
      ...componentContext(catalog, instance),
      type,
      name,
      options,
      undecided: (reason: string) => void undecidedBecause.push(reason),
    };
    const handlerContext = Object.defineProperty(call.handlerContext(extra), "self", { get: register });
    let returned: unknown = unknownOutputs(component);
    try {
      if (!waitingFor)
        returned = await component.construct(
          asOutputs(inputs, component.inputs, goal.inputDependencies),
          handlerContext as never,
        );
    } finally {
      urn = self && urnOf(self);
      urn?.catch(() => {});
    }
    urn ??= urnOf(isResource(returned) ? checkOwn(returned, type) : register());
    await urn;
    return collect(component, returned, `the outputs of ${type}`);
  };

  const subject = { label: `the \`construct\` of ${type} ${JSON.stringify(name)}`, source: goal.source };
  const result = await call.run(() =>
    runUnderMonitor(unowned(monitor), body, { signal: call.signal, insideApply: goal.insideApply, subject }),
  );
  if (!urn)
    throw new PlinthError("the component awaited a value that is not known yet before it was registered", {
      hint: "Use `context.self` first.",
    });
  const outputs = result?.outputs ?? unknownOutputs(component);
  for (const reason of undecidedBecause)
    monitor.markUndecided({
      kind: "children",
      parent: await urn,
      reason: call.guard.redact(reason),
      source: goal.source,
    });
  await monitor.registerOutputs(await urn, outputs);
  return { urn: await urn, outputs, outputDependencies: result?.outputDependencies };
}

export async function callMethod(
  catalog: Catalog,
  { call: request, monitor }: CallRequest,
  instance: PackageInstance,
  context: CallContext,
): Promise<MethodResult> {
  const { method, component } = catalog.method(request.token);
  const { __self__: reference, ...args } = request.args;
  if (!isResourceRef(reference))
    throw new PlinthError(`${request.token} is a method, and was called without its component`);
  warnIfDeprecated(request.token, method.deprecated, context);
  const { inputs, waitingFor } = checkInputs(method, args, context);
  if (waitingFor) return { outputs: unknownOutputs(method) };
  const call = new Call(instance, context, inputs);
  const state = await monitor.getResource(reference.urn);

  const body = async (): Promise<MethodResult> => {
    const self = resourceFor(reference.urn);
    for (const [name] of namedProperties(component.outputs ?? NO_PROPERTIES)) {
      const value = own(state.outputs, name) ?? (state.complete ? undefined : UNKNOWN);
      Reflect.set(self, name, outputOfValue(value, [reference.urn, ...(state.outputDependencies?.get(name) ?? [])]));
    }
    const handlerContext = call.handlerContext({ ...componentContext(catalog, instance), self });
    const returned = await method.call(
      asOutputs(inputs, method.inputs, request.argDependencies),
      handlerContext as never,
    );
    return collect(method, returned, `the result of ${request.token}`);
  };
  const subject = { label: `the method ${request.token}`, source: request.source };
  const result = await call.run(() => runUnderMonitor(unowned(monitor), body, { signal: call.signal, subject }));
  return result ?? { outputs: unknownOutputs(method) };
}

/** A resource of another type would stand beside the component, and inherit none of its options. */
function checkOwn(returned: Resource, type: string): Resource {
  const actual = stateOf(returned).type;
  if (actual === type) return returned;
  throw new PlinthError([
    packageBug(`\`construct\` returned a ${actual}, not a ${type}`, "Give the class the component's token."),
  ]);
}

/** `waitingFor` names a plain input that is unknown, without which the handler cannot run. */
function checkInputs(member: Shaped, given: ValueMap, context: CallContext): { inputs: ValueMap; waitingFor?: string } {
  const shape = member.inputs ?? NO_PROPERTIES;
  const inputs = validate(given, shape, { noun: "input" }, context);
  const plain = Object.entries(inputs).filter(([name]) => propertyOf(shape, name)?.spec.plain);
  const exposed = plain.filter(([, value]) => containsSecret(value));
  if (exposed.length > 0) {
    throw new PlinthError(
      exposed.map(
        ([name]): Diagnostic => ({
          severity: "error",
          message: `${nameProperty("input", [name])} holds a secret, but is taken as a plain value, which cannot be kept secret`,
          hint: "If it need not be secret, pass it through `unsecret`.",
          path: [name],
        }),
      ),
    );
  }
  return { inputs, waitingFor: plain.find(([, value]) => containsUnknown(value))?.[0] };
}

function asOutputs(
  values: ValueMap,
  shape: Shape = NO_PROPERTIES,
  dependencies?: Dependencies,
): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      propertyOf(shape, name)?.spec.plain ? fromValue(value) : outputOfValue(value, dependencies?.get(name)),
    ]),
  );
}

function componentContext({ definition }: Catalog, { client, config }: PackageInstance): object {
  return { client, config: asOutputs(config, definition.config), markedConfig: config };
}

function unknownOutputs({ outputs = NO_PROPERTIES }: Shaped): ValueMap {
  return Object.fromEntries(namedProperties(outputs).map(([name]) => [name, UNKNOWN]));
}

/** Waits for what a handler returned, and validates it. Of a resource, only the declared outputs are taken. */
async function collect(
  { outputs: shape = NO_PROPERTIES }: Shaped,
  returned: unknown,
  subject: string,
): Promise<MethodResult> {
  const props = isResource(returned)
    ? Object.fromEntries(namedProperties(shape).map(([name]) => [name, Reflect.get(returned, name)]))
    : (returned ?? {});
  const { inputs, inputDependencies } = await serializeInputs(props, subject);
  const { values, problems } = conform(inputs, shape, { noun: "output" });
  if (problems.length > 0) throw new PlinthError(problems.map(({ message, hint }) => packageBug(message, hint)));
  return { outputs: values, outputDependencies: inputDependencies };
}
