// The provider that Terraform has built in. It answers the plugin protocol in this process, so that its resources take
// the same path as any other provider's.
import { PlinthError } from "../../../../model/diagnostic.ts";
import type { ValueMap } from "../../../../model/value.ts";
import type { BackendContext } from "../../../../protocols/terraform/backends/index.ts";
import {
  type Client,
  type MethodName,
  NO_BYTES,
  type RequestOf,
  type ResponseOf,
} from "../../../../protocols/terraform/client.ts";
import type { DynamicValue, RawState } from "../../../../protocols/terraform/gen/calls.ts";
import * as wire from "../../../../protocols/terraform/gen/schema.ts";
import { parseBlockSchema } from "../../../../protocols/terraform/schema.ts";
import { pack, parseExactJson, unpack } from "../../../../protocols/terraform/values/wire.ts";
import { applyData, importedData, movedData, planData } from "./terraform-data.ts";

type Attributes = Record<string, readonly ["string" | "dynamic", "required" | "optional" | "computed"]>;

function encodeSchema(attributes: Attributes): Uint8Array {
  const blank = wire.Attribute.decode(NO_BYTES);
  const encoded = Object.entries(attributes).map(([name, [type, use]]) =>
    wire.Attribute.encode({ ...blank, name, type: Buffer.from(`"${type}"`), [use]: true }).finish(),
  );
  return wire.Schema.encode({ version: 0, block: { ...wire.Block.decode(NO_BYTES), attributes: encoded } }).finish();
}

const DATA = encodeSchema({
  id: ["string", "computed"],
  input: ["dynamic", "optional"],
  output: ["dynamic", "computed"],
  triggers_replace: ["dynamic", "optional"],
});
const REMOTE_STATE = encodeSchema({
  backend: ["string", "required"],
  config: ["dynamic", "optional"],
  defaults: ["dynamic", "optional"],
  outputs: ["dynamic", "computed"],
  workspace: ["string", "optional"],
});

export const BUILTIN_SCHEMA: wire.CachedSchema = {
  protocol: 6,
  response: wire.SchemaResponse.encode({
    ...wire.SchemaResponse.decode(NO_BYTES),
    resources: [{ name: "terraform_data", schema: DATA }],
    dataSources: [{ name: "terraform_remote_state", schema: REMOTE_STATE }],
    capabilities: { plansDeletes: false, schemaCallOptional: true, movesState: true },
  }).finish(),
};

const dataType = parseBlockSchema(DATA, 6).type;
const remoteStateType = parseBlockSchema(REMOTE_STATE, 6).type;
const FINE = { diagnostics: [], private: NO_BYTES, identity: NO_BYTES, legacy: false };
const packData = (state: ValueMap | null): DynamicValue => pack(dataType, state);
const jsonIn = (raw: RawState | undefined): Uint8Array => raw?.json ?? NO_BYTES;

type Handlers = {
  readonly [Name in MethodName]?: (request: RequestOf<Name>) => ResponseOf<Name> | Promise<ResponseOf<Name>>;
};

function handlersFor(context: BackendContext): Handlers {
  return {
    validateSettings: () => FINE,
    configure: () => FINE,
    validate: () => FINE,
    validateData: () => FINE,
    stop: () => ({}),
    upgrade: ({ state }) => ({ ...FINE, state: { msgpack: NO_BYTES, json: jsonIn(state) } }),
    read: ({ state }) => ({ ...FINE, state }),
    plan(request) {
      const { state, replaces } = planData(unpack(dataType, request.prior), unpack(dataType, request.config) ?? {});
      const requiresReplace = replaces ? [{ steps: [{ attribute: "triggers_replace" }] }] : [];
      return { ...FINE, state: packData(state), requiresReplace };
    },
    apply(request) {
      const planned = unpack(dataType, request.planned);
      return { ...FINE, state: packData(planned && applyData(planned)) };
    },
    import: ({ type, id }) => ({ ...FINE, objects: [{ ...FINE, type, state: packData(importedData(id)) }] }),
    move({ sourceProvider, sourceType, sourceState }) {
      const isNullResource = sourceType === "null_resource" && sourceProvider.endsWith("hashicorp/null");
      const source = parseExactJson(Buffer.from(jsonIn(sourceState)).toString()) as ValueMap;
      return { ...FINE, state: packData(isNullResource ? movedData(source) : null) };
    },
    async readData({ config }) {
      const { readRemoteState } = await import("./remote-state.ts");
      const state = await readRemoteState(unpack(remoteStateType, config) ?? {}, context);
      return { ...FINE, state: pack(remoteStateType, state) };
    },
  };
}

export function builtinClient(context: BackendContext): Client {
  const handlers = handlersFor(context);
  return {
    protocol: 6,
    async call<Name extends MethodName>(name: Name, request: RequestOf<Name>) {
      const handler = handlers[name];
      if (!handler) throw new PlinthError(`the built-in Terraform provider has no call "${name}"`);
      return handler(request);
    },
    async close() {},
  };
}
