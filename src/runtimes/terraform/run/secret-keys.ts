import { positionOf } from "../syntax/source.ts";
import { Dependencies } from "./dependencies.ts";
import type { Node } from "./graph/node.ts";
import type { ModuleInstance } from "./module-instance.ts";
import type { Each } from "./repetition.ts";
import { SecretCopies } from "./secret-copies.ts";

/** A key is part of an address, which is never encrypted. Terraform allows such a key, so it is not an error. */
export function warnOfSecretKeys(
  module: ModuleInstance,
  node: Node,
  instances: readonly Each[],
  dependencies: readonly Dependencies[],
): void {
  const received = Dependencies.secretCopiesOf(dependencies);
  if (received.size === 0 || module.run.isFromState(node)) return;
  const copies = new SecretCopies(received);
  if (!instances.some(({ key }) => typeof key === "string" && copies.occurIn(key))) return;
  module.run.log({
    severity: "warning",
    message: `a \`for_each\` key of ${node.address} holds a copy of a sensitive value, and keys are stored and shown in plain text`,
    hint: "Use a map whose keys are not secret, and take the secret from `each.value`.",
    source: positionOf(node.range),
  });
}
