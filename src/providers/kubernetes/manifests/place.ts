// Gives each namespaced object of a group a namespace, and takes it from the others.
import { reveal } from "../../../model/secrecy.ts";
import type { ComponentContext } from "../../../sdk/package/context.ts";
import type { Client } from "../client.ts";
import { addressOf, CRD, kindDefinedBy, kindOf, textAt } from "../object.ts";
import { awaitKind } from "../resource/prerequisites.ts";
import { knownScope } from "../scope.ts";
import type { Manifest } from "./manifest.ts";
import { problemAt } from "./parse.ts";

type Context = ComponentContext<Client, unknown>;

interface Destination {
  /** The group's own input. */
  readonly namespace: string | undefined;
  /** Whether every object is moved there afterwards. Otherwise it is only the default. */
  readonly moves: boolean;
}

/** Returns the default namespace. */
export async function place(manifests: readonly Manifest[], to: Destination, context: Context): Promise<string> {
  const known = (!to.moves && to.namespace) || (await providersNamespace(context));
  const namespace = known ?? "default";
  const crds = new Map(
    manifests.filter(({ object }) => kindOf(object) === CRD).map(({ object }) => [kindDefinedBy(object), object]),
  );
  const scopes = new Map<string, boolean>();
  let guessed = false;
  for (const manifest of manifests) {
    const { object } = manifest;
    const kind = kindOf(object);
    const namespaced = scopes.get(kind) ?? knownScope(addressOf(object), crds) ?? (await scopeOf(manifest, context));
    scopes.set(kind, namespaced);
    guessed ||= namespaced && !object.metadata.namespace && !known && !to.namespace;
    if (namespaced) object.metadata.namespace ||= namespace;
    else delete object.metadata.namespace;
  }
  if (guessed) context.undecided("the provider's default namespace is not known yet");
  return namespace;
}

async function providersNamespace({ client, markedConfig }: Context): Promise<string | undefined> {
  return client ? client.defaultNamespace() : textAt(reveal(markedConfig), "namespace");
}

async function scopeOf({ object, origin }: Manifest, context: Context): Promise<boolean> {
  const { client, preview } = context;
  const address = addressOf(object);
  const known = (await client?.isNamespaced(address)) ?? (address.namespace ? true : undefined);
  if (known !== undefined) return known;
  if (client?.renderFolder) return client.settings.namespace !== undefined;
  if (preview || !client) {
    context.undecided(`it is not known yet whether ${address.kind} is namespaced`);
    return true;
  }
  const served = await awaitKind(address, client, context).catch((error) => {
    throw problemAt(origin, error.message);
  });
  return served.namespaced;
}
