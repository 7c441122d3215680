import type { Unknown } from "../../../model/value.ts";
import { type Identity, providerIdentity } from "../identity.ts";
import type { BoundProvider, ProviderNode } from "./graph/node.ts";
import type { ModuleInstance } from "./module-instance.ts";
import type { Each } from "./repetition.ts";

/** The key of the provider instance that a module call passes in `providers`, if it gives one. */
export function passedKey(module: ModuleInstance, { key }: BoundProvider): string | Unknown | undefined {
  return key?.passedTo && module.enclosing({ config: key.passedTo }).caller?.providerKeys.get(key.expression);
}

/** `home` is the module instance that declares the provider. */
export function identityOf(home: ModuleInstance, { packageName, alias }: ProviderNode, key: Each["key"]): Identity {
  return providerIdentity(home.run.monitor.run, { module: home.address, source: packageName, alias, key });
}
