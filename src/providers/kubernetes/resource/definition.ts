// One resource definition serves every kind.
import { PlinthError } from "../../../model/diagnostic.ts";
import type { ValueMap } from "../../../model/value.ts";
import { t } from "../../../sdk/package/builder.ts";
import type { ApplyContext } from "../../../sdk/package/context.ts";
import { defineMembers } from "../../../sdk/package/define.ts";
import type { SomeResource } from "../../../sdk/package/definition.ts";
import type { Client } from "../client.ts";
import { groupKind, type Kind, parseToken } from "../object.ts";
import { isBuiltIn } from "../scope.ts";
import { patchRefusal } from "./desired.ts";
import { planObject } from "./plan.ts";
import { put } from "./put.ts";
import { find, reaches, read, recover } from "./read.ts";
import { type State, type Stored, withAddress } from "./record.ts";
import { remove } from "./remove.ts";
import * as rendered from "./rendered.ts";

const ANY = { "*": t.any().optional() };
const texts = t.map(t.any()).optional();
const metadata = t.object({
  name: t.string().optional(),
  namespace: t.string().optional(),
  labels: texts,
  annotations: texts,
  ...ANY,
});
const SECRET_FIELDS = { data: t.any().secret().optional(), stringData: t.any().secret().optional() };
const note = t.any().optional().private();
const NOTES = { __fieldManager: note, __cluster: note, __claim: note };

/** The definition for a token like `kubernetes:apps/v1:Deployment`. */
export function objectResource(token: string): SomeResource<Client> | undefined {
  const kind = parseToken(token);
  if (!kind || /^(yaml|kustomize|helm\.sh)\//.test(kind.apiVersion)) return undefined;
  if (isBuiltIn(kind) && kind.kind.endsWith("Patch")) throw patchRefusal(kind.kind);
  if (isBuiltIn(kind) && kind.kind.endsWith("List"))
    throw new PlinthError(`List resources such as ${kind.kind} are not supported`, {
      hint: "Put the items in a ConfigGroup's `objs`.",
    });
  return definitionFor(kind);
}

function definitionFor(kind: Kind): SomeResource<Client> {
  const fields = groupKind(kind) === "Secret" ? { ...SECRET_FIELDS, ...ANY } : ANY;
  // The handlers take the object as one value, whatever is declared of its parts.
  const inputs: typeof ANY = { ...fields, ...{ metadata: metadata.optional() } };
  const outputs: typeof ANY = { ...fields, ...NOTES };
  return defineMembers<Client>().resource({
    inputs,
    outputs,
    driftIn: "inputs",
    plan: (proposal, context) =>
      planObject(kind, { ...proposal, prior: proposal.prior && withAddress(proposal.prior) }, context),
    create: (object, context) => write(object, undefined, context),
    update: (object, prior, context) => write(object, withAddress(prior), context),
    read(prior, context) {
      const folder = context.client.renderFolder;
      return folder ? rendered.read(folder, prior.inputs) : read(withAddress(prior), context);
    },
    import({ id, inputs: given }, context) {
      if (context.client.renderFolder)
        throw new PlinthError("a provider with `renderYamlToDirectory` has no cluster to read from");
      return find(kind, id, given as ValueMap, context);
    },
    delete(prior, context) {
      const folder = context.client.renderFolder;
      return folder ? rendered.remove(folder, prior.inputs, context) : remove(withAddress(prior), context);
    },
    async recover(object, context) {
      const folder = context.client.renderFolder;
      return folder ? ((await rendered.read(folder, object)) ?? "nothing") : recover(object, context);
    },
    reaches: (prior, context) => reaches(withAddress(prior), context),
  });
}

function write(object: ValueMap, prior: Stored | undefined, context: ApplyContext<Client, ValueMap>): Promise<State> {
  const folder = context.client.renderFolder;
  return folder ? rendered.write(folder, object, prior, context) : put(object, prior, context);
}
