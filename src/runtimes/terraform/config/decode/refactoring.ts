// `moved`, `removed` and `import` blocks.
import { type Address, type AddressPart, addressOf, addressShape } from "../../../../protocols/terraform/address.ts";
import { type Attribute, type Block, bodySchema } from "../../syntax/body.ts";
import type { Problems } from "../../syntax/problems.ts";
import { asNative, asTraversal } from "../../syntax/static.ts";
import type { Expression, Step } from "../../syntax/tree.ts";
import type { Import, Moved, Removed } from "../blocks.ts";
import { constantBool, singleBlock } from "./fields.ts";
import { providerReference } from "./providers.ts";
import { decodeProvisioners } from "./provisioners.ts";

const MOVED = bodySchema({ required: ["from", "to"] });
const REMOVED = bodySchema({ required: ["from"], blocks: { lifecycle: [], provisioner: ["type"], connection: [] } });
const REMOVED_LIFECYCLE = bodySchema({ required: ["destroy"] });
const IMPORT = bodySchema({ required: ["to", "id"], optional: ["for_each", "provider"] });

export function decodeMoved({ body, range }: Block, problems: Problems): Moved | undefined {
  const { attributes } = body.content(MOVED, problems);
  const [from, to] = ["from", "to"].map((name) => constantAddress(attributes.get(name), problems));
  if (!from || !to) return undefined;
  const modes = [from, to].map((address) => (address.kind === "module" ? "module" : address.mode));
  if (modes.includes("ephemeral"))
    return problems.add(range, "an ephemeral resource has no state, so it cannot be moved");
  if (modes[0] === modes[1]) return { from, to, range };
  return problems.add(range, '"from" and "to" must both be modules, both resources or both data sources');
}

export function decodeRemoved({ body, range }: Block, problems: Problems): Removed | undefined {
  const content = body.content(REMOVED, problems);
  const from = constantAddress(content.attributes.get("from"), problems);
  const lifecycle = singleBlock(content, "lifecycle", problems)?.body.content(REMOVED_LIFECYCLE, problems);
  if (!lifecycle) {
    const hint = "Say which you mean with: lifecycle { destroy = false }";
    problems.warn(
      range,
      "this removed block has no lifecycle block, so its objects are forgotten and not deleted",
      hint,
    );
  }
  const provisioners = decodeProvisioners(content, problems);
  for (const provisioner of provisioners.filter(({ when }) => when !== "destroy"))
    problems.add(provisioner.range, "a provisioner in a removed block needs: when = destroy");
  if (!from) return undefined;
  if (from.kind === "resource" && from.mode !== "managed")
    return problems.add(range, "only managed resources and modules can be removed");
  if (from.module.some(({ key }) => key !== undefined) || (from.kind === "resource" && from.key !== undefined))
    return problems.add(range, "a removed block names all instances, so its address takes no keys");
  if (from.kind === "module" && provisioners.length > 0)
    return problems.add(range, "a removed block for a module cannot have provisioners");
  return { from, range, provisioners, destroy: constantBool(lifecycle?.attributes.get("destroy"), problems) ?? false };
}

export function decodeImport({ body, range }: Block, problems: Problems): Import | undefined {
  const { attributes } = body.content(IMPORT, problems);
  const [target, id, forEach, chosen] = ["to", "id", "for_each", "provider"].map(
    (name) => attributes.get(name)?.expression,
  );
  if (!target || !id) return undefined;
  const parts = partsOf(asNative(target) ?? target);
  const { module, resource } = (parts && addressShape(parts)) ?? {};
  if (!module || resource?.mode !== "managed")
    return problems.add(target.range, '"to" must be the address of a managed resource, such as aws_vpc.main');
  const to = { module, type: resource.type, name: resource.name, key: resource.key };
  return { to, id, forEach, range, provider: chosen && providerReference(chosen, problems) };
}

function constantAddress(attribute: Attribute | undefined, problems: Problems): Address | undefined {
  if (!attribute) return undefined;
  const traversal = asTraversal(attribute.expression);
  const parts = traversal && partsOf(traversal);
  const constant = parts && constantParts(parts);
  const hint = 'Write it without quotes and with constant keys, such as module.net.aws_subnet.main["a"].';
  const message = `"${attribute.name}" must be the address of a resource or a module`;
  return (constant && addressOf(constant)) ?? problems.add(attribute.expression.range, message, hint);
}

/** `undefined` if a key is computed, or cannot be an instance's. */
export function constantParts(parts: readonly AddressPart<Expression>[]): AddressPart[] | undefined {
  const constant = parts.flatMap(({ name, key }): AddressPart[] => {
    if (!key) return [{ name }];
    if (key.kind === "literal" && typeof key.value === "string") return [{ name, key: key.value }];
    return key.kind === "number" && Number.isSafeInteger(Number(key.text)) ? [{ name, key: Number(key.text) }] : [];
  });
  return constant.length === parts.length ? constant : undefined;
}

type Parts = readonly AddressPart<Expression>[] | undefined;

/** The names of a dotted path, each with at most one key. */
function partsOf(expression: Expression): Parts {
  if (expression.kind === "traversal") return expression.steps.reduce(withStep, [{ name: expression.root }]);
  if (expression.kind === "access") return expression.steps.reduce(withStep, partsOf(expression.source));
  return expression.kind === "index" ? withKey(partsOf(expression.source), expression.key) : undefined;
}

function withStep(parts: Parts, step: Step): Parts {
  return step.kind === "index" ? withKey(parts, step.key) : parts && [...parts, { name: step.name }];
}

function withKey(parts: Parts, key: Expression): Parts {
  const last = parts?.at(-1);
  return parts && last && !last.key ? [...parts.slice(0, -1), { name: last.name, key }] : undefined;
}
