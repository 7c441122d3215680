import { diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { Invocation, MethodCall, MethodResult, Monitor } from "../../model/monitor.ts";
import { packageOf } from "../../model/urn.ts";
import { isResourceRef, own, secretOf, UNKNOWN, type Unknown, type ValueMap } from "../../model/value.ts";
import { containsSecret, containsUnknown, mapValues } from "../../model/value-walk.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import { Halted } from "../report/run-status.ts";
import { hashAssets } from "../resolve/assets.ts";
import { type Declaration, kindOf } from "../resolve/declaration.ts";
import { choiceOf } from "../resolve/default-providers.ts";
import { checkProviderFits, overlay } from "../resolve/inheritance.ts";
import type { Deployment } from "./deployment.ts";
import type { RunContext } from "./resource-steps.ts";

export async function invoke(
  run: RunContext,
  deployment: Deployment,
  invocation: Invocation,
): Promise<ValueMap | Unknown> {
  const { registry } = deployment;
  const { token, source } = invocation;
  return named(invocation, async () => {
    const parent = registry.find(invocation.parent ?? run.info.stackUrn);
    run.report.redactor.learn(invocation.args);
    const provider = serverOf(deployment, invocation, parent);
    const ready = await allExist(registry.expand(invocation.dependsOn ?? [], parent), run.info.preview);
    const instance = ready && !containsUnknown(invocation.args) ? await usable(run, provider) : undefined;
    if (!instance) return UNKNOWN;
    const args = await hashAssets(invocation.args, run.info.directory);
    const result = await run.calls.inSlot(() =>
      instance.call({ source }, (each, context) => each.invoke(token, args, context)),
    );
    // A result may be its arguments in another form, such as base64, which no provider could be trusted to mark.
    const marked = containsSecret(args) ? mapValues(result, secretOf) : result;
    run.report.redactor.learn(marked);
    return marked;
  });
}

/** A method may declare resources, so it is called even with unknown arguments, and holds no slot while it runs. */
export async function call(
  run: RunContext,
  deployment: Deployment,
  monitor: Monitor,
  method: MethodCall,
): Promise<MethodResult | Unknown> {
  const { registry } = deployment;
  return named(method, async () => {
    const reference = own(method.args, "__self__");
    const self = isResourceRef(reference) ? registry.find(reference.urn) : undefined;
    const scope = self ?? registry.find(method.parent ?? run.info.stackUrn);
    run.report.redactor.learn(method.args);
    // A method runs in the provider that made its resource, which for a default provider depends on the version.
    const request = self ? { ...method, ...choiceOf(self.goal.options.version ? self.goal.options : method) } : method;
    const provider =
      self && kindOf(self.goal) === "provider" && !method.provider ? self : serverOf(deployment, request, scope);
    const instance = await usable(run, provider);
    if (!instance) return UNKNOWN;
    const result = await instance.call({ urn: self?.urn, source: method.source }, (each, context) =>
      each.call({ call: method, monitor }, context),
    );
    run.report.redactor.learn(result.outputs);
    return result;
  });
}

function serverOf(deployment: Deployment, request: Invocation, scope: Declaration): Declaration {
  const packageName = packageOf(request.token);
  checkProviderFits(request.token, request.provider);
  const providers = overlay(scope.inherited.providers, request, { urn: scope.urn, source: request.source });
  deployment.usage.note(providers, packageName, { what: `the function ${request.token}`, under: scope });
  return deployment.registry.requireProvider(providers, packageName, request);
}

async function usable(run: RunContext, provider: Declaration): Promise<ProviderInstance | undefined> {
  const { key } = await provider.finished;
  const instance = key === undefined || run.status.halted ? undefined : await run.providers.of(key);
  return instance?.known ? instance : undefined;
}

async function allExist(needs: readonly Declaration[], preview: boolean): Promise<boolean> {
  const results = await Promise.all(needs.map(({ finished }) => finished));
  return results.every(({ key, made }) => key !== undefined && !(preview && made));
}

/** Says which function failed, and where it was called. */
async function named<T>({ token, source }: Invocation, work: () => Promise<T | Unknown>): Promise<T | Unknown> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Halted) return UNKNOWN;
    throw new PlinthError(
      diagnosticsOf(error, { source }).map((each) => ({ ...each, message: `${token}: ${each.message}` })),
    );
  }
}
