import { didYouMean } from "../../../util/suggest.ts";
import type { Problems } from "../syntax/problems.ts";
import type { Range } from "../syntax/source.ts";
import type { Step, Traversal } from "../syntax/tree.ts";

export type ResourceMode = "managed" | "data" | "ephemeral";

/** What a reference names. `var.a` is `{ kind: "var", name: "a" }`, and `tofu.workspace` has the kind `terraform`. */
export type Subject =
  | { readonly kind: "var" | "local" | "count" | "each" | "path" | "terraform"; readonly name: string }
  | { readonly kind: "self" }
  | { readonly kind: "resource"; readonly mode: ResourceMode; readonly type: string; readonly name: string }
  | { readonly kind: "module"; readonly name: string };

export type Reference = Subject & {
  /** The subject as it is written: `var.a`, `data.local_file.f`, `module.net`. It has no instance key. */
  readonly address: string;
  /** What follows the address: an instance key, a module's output, attributes. */
  readonly steps: readonly Step[];
  readonly range: Range;
};

const FIXED_NAMES: ReadonlyMap<string, readonly string[]> = new Map([
  ["count", ["index"]],
  ["each", ["key", "value"]],
  ["path", ["module", "root", "cwd"]],
  ["terraform", ["workspace", "applying"]],
]);

const RESERVED = new Set(["template", "lazy", "arg"]);

const nameAt = (steps: readonly Step[], index: number): string | undefined => {
  const step = steps[index];
  return step?.kind === "attribute" ? step.name : undefined;
};

const parsed = new WeakMap<Traversal, Reference>();

/** What a traversal refers to. It does not say whether that is declared. */
export function referenceOf(traversal: Traversal, problems: Problems): Reference | undefined {
  const known = parsed.get(traversal);
  if (known) return known;
  const reference = parse(traversal, problems);
  if (reference) parsed.set(traversal, reference);
  return reference;
}

function parse(traversal: Traversal, problems: Problems): Reference | undefined {
  const { root, steps, range } = traversal;
  switch (root) {
    case "self":
      return { kind: "self", address: root, steps, range };
    case "var":
    case "local":
    case "count":
    case "each":
    case "path":
    case "terraform":
    case "module":
      return parseNamed(root, traversal, problems);
    case "tofu":
      return parseNamed("terraform", traversal, problems);
    case "data":
    case "ephemeral":
      return parseResource(root, traversal, problems);
    case "resource":
      return parseResource("managed", traversal, problems);
  }
  if (RESERVED.has(root)) {
    return problems.add(
      range,
      `the name "${root}" is reserved`,
      `For a resource of this type, write resource.${root}.NAME.`,
    );
  }
  const name = nameAt(steps, 0);
  if (name !== undefined) return resource("managed", root, name, steps.slice(1), range);
  return problems.add(
    range,
    `"${root}" is not a valid reference`,
    `A string needs quotes. A reference has at least two parts, such as var.${root} or local.${root}.`,
  );
}

type NamedKind = Exclude<Subject["kind"], "self" | "resource">;

function parseNamed(kind: NamedKind, { root, steps, range }: Traversal, problems: Problems): Reference | undefined {
  const name = nameAt(steps, 0);
  if (name === undefined) return problems.add(range, `"${root}" must be followed by a dot and a name`);
  const allowed = FIXED_NAMES.get(kind);
  if (allowed && !allowed.includes(name)) {
    const hint = didYouMean(name, allowed) ?? `It has: ${allowed.join(", ")}.`;
    return problems.add(range, `"${root}" has no attribute "${name}"`, hint);
  }
  return { kind, name, address: `${kind}.${name}`, steps: steps.slice(1), range };
}

function parseResource(mode: ResourceMode, traversal: Traversal, problems: Problems): Reference | undefined {
  const { root, steps, range } = traversal;
  const [type, name] = [nameAt(steps, 0), nameAt(steps, 1)];
  if (type !== undefined && name !== undefined) return resource(mode, type, name, steps.slice(2), range);
  return problems.add(range, `"${root}" must be followed by a type and a name, as in ${root}.TYPE.NAME`);
}

function resource(mode: ResourceMode, type: string, name: string, steps: readonly Step[], range: Range): Reference {
  const address = mode === "managed" ? `${type}.${name}` : `${mode}.${type}.${name}`;
  return { kind: "resource", mode, type, name, address, steps, range };
}
