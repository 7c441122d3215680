// Hooks that live in the process of a program or of a component's plugin.
import { PlinthError } from "../../../model/diagnostic.ts";
import type { NamedErrorHook, NamedResourceHook } from "../../../model/named-hook.ts";
import type { HookSubject, StoredOptions } from "../../../model/step-hook.ts";
import type { ValueMap } from "../../../model/value.ts";
import { splitMessage } from "../diagnostic-text.ts";
import { ACCEPTS_ALL, encodeProperties } from "../encode.ts";
import { CallbacksDefinition } from "../gen/callback.ts";
import * as wire from "../gen/monitor.ts";
import { type Draft, serialize } from "../rpc.ts";
import { connect } from "../rpc-client.ts";

export function resourceHookOf(request: wire.RegisterHookRequest): NamedResourceHook {
  const { name, onDryRun, ignoreErrors } = request;
  const run: NamedResourceHook["run"] = async (subject) => {
    await call(
      request,
      serialize(wire.ResourceHookRequest, { ...fieldsOf(subject), newOutputs: encode(subject.new?.outputs) }),
    );
  };
  return { kind: "resource", name, onDryRun, ignoreErrors, run };
}

export function errorHookOf(request: wire.RegisterHookRequest): NamedErrorHook {
  const run: NamedErrorHook["run"] = async (subject, { operation, errors }) => {
    const fields = { ...fieldsOf(subject), failedOperation: operation, errors };
    return (await call(request, serialize(wire.ErrorHookRequest, fields))).retry;
  };
  return { kind: "error", name: request.name, run };
}

const encode = (values: ValueMap | undefined): Uint8Array | undefined =>
  values && encodeProperties(values, ACCEPTS_ALL);

function fieldsOf(subject: HookSubject): Draft<Omit<wire.ResourceHookRequest, "newOutputs">> {
  const { urn, name, type, old, new: now } = subject;
  const values = { newInputs: encode(now?.inputs), oldInputs: encode(old?.inputs), oldOutputs: encode(old?.outputs) };
  const [oldOptions, newOptions] = [subject.oldOptions, subject.newOptions].map((each) => each && encodeOptions(each));
  return { urn, name, type, id: now?.id ?? old?.id, ...values, oldOptions, newOptions };
}

function encodeOptions({ provider, import: importId, ...others }: StoredOptions): Draft<wire.TransformOptions> {
  const { protect = false, retainOnDelete = false } = others;
  return { ...others, protect, retainOnDelete, importId, provider: provider && `${provider.urn}::${provider.id}` };
}

/** Each call has its own connection, since a plugin's hook outlives the server that it was registered with. */
async function call({ callback }: wire.RegisterHookRequest, request: Uint8Array): Promise<wire.HookResponse> {
  if (!callback) throw new PlinthError("it was registered without a callback");
  const client = connect(CallbacksDefinition, callback.target);
  try {
    const response = wire.HookResponse.decode((await client.invoke({ token: callback.token, request })).response);
    if (!response.error) return response;
    const { message, detail } = splitMessage(response.error.trim());
    throw new PlinthError(message, { detail });
  } finally {
    client.close();
  }
}
