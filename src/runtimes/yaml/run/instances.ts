// `forEach` and `when`: which instances of a resource or a module there are.
import { PlinthError } from "../../../model/diagnostic.ts";
import type { Urn } from "../../../model/urn.ts";
import {
  isList,
  isMap,
  isResourceRef,
  isSecret,
  isUnknown,
  UNKNOWN,
  unwrapSecret,
  type Value,
} from "../../../model/value.ts";
import { describeValue, toBoolean } from "../conform.ts";
import type { Call, Resource } from "../syntax/tree.ts";
import { Evaluation } from "./evaluation.ts";
import { type Chosen, readOptions } from "./options.ts";
import { allDone, type Scope, type Tracked, untracked } from "./scope.ts";

export interface Instance {
  readonly name: string;
  readonly each?: Tracked;
  /** `dependsOn` includes what decided that the instance exists, and its options. */
  readonly options: Chosen;
}

/** Its message names what is unknown. */
export class Undecided extends Error {}

interface Site {
  readonly scope: Scope;
  readonly declaration: Resource | Call;
  /** In full. */
  readonly type: string;
  /** Gives a reference to the instance. It throws `Undecided` if it cannot declare it yet. */
  readonly declare: (instance: Instance) => Promise<Value>;
}

/** A reference, or null if `when` is false; with `forEach`, a map of those that exist. */
export async function instantiate(site: Site): Promise<Tracked> {
  const { scope, declaration } = site;
  const name = scope.prefix + declaration.name;
  if (!declaration.forEach) return instantiateOne(site, name, undefined);

  const collection = new Evaluation(scope);
  const items = await collection.read(declaration.forEach, keyed);
  const { uses } = collection;
  if (!items) {
    await markUndecided(site, "`forEach`", untracked(UNKNOWN), (other) => other.startsWith(`${name}-`));
    return { value: UNKNOWN, uses };
  }
  scope.run.countInstances(items.length);
  const instances = await allDone(
    items.map(async ([key, value]) => {
      const instance = await instantiateOne(site, `${name}-${key}`, { value: { key, value }, uses });
      return [key, instance] as const;
    }),
  );
  // While it is unknown whether one exists, so is the set of keys.
  if (instances.some(([, { value }]) => isUnknown(value)))
    return { value: UNKNOWN, uses: new Set(instances.flatMap(([, instance]) => [...instance.uses])) };
  const present = instances.filter(([, { value }]) => value !== null);
  return untracked(Object.fromEntries(present.map(([key, { value }]) => [key, value])));
}

async function instantiateOne(site: Site, name: string, each: Tracked | undefined): Promise<Tracked> {
  const { scope, declaration } = site;
  const evaluation = new Evaluation(scope, each);
  const uses = evaluation.uses;
  for (const urn of each?.uses ?? []) uses.add(urn);
  if (!each) scope.run.countInstances(1);
  try {
    const wanted = declaration.when ? await evaluation.read(declaration.when, condition) : true;
    if (wanted === undefined) throw new Undecided("`when`");
    if (!wanted) return { value: null, uses };
    const options = await readOptions(declaration.options, evaluation, scope);
    if (typeof options === "string") throw new Undecided(`\`${options}\``);
    const dependsOn = [...new Set([...(options.dependsOn ?? []), ...uses])];
    return untracked(await site.declare({ name, each, options: { ...options, dependsOn } }));
  } catch (error) {
    if (!(error instanceof Undecided)) throw error;
    await markUndecided(site, error.message, each, (other) => other === name);
    return { value: UNKNOWN, uses };
  }
}

/** `undefined` if the keys are not all known. An item of a list is its own key, so that order does not matter. */
function keyed(collection: Value): (readonly [string, Value])[] | undefined {
  if (isSecret(collection) || (isList(collection) && collection.some(isSecret))) {
    throw new PlinthError("the keys of `forEach` become names, so they cannot be secret", {
      hint: "Use a map with plain keys, whose values may be secret.",
    });
  }
  if (isUnknown(collection) || (isList(collection) && collection.some(isUnknown))) return undefined;
  if (isMap(collection)) return Object.entries(collection);
  if (!isList(collection))
    throw new PlinthError(`\`forEach\` must be a list or a map, not ${describeValue(collection)}`);
  const items = new Map<string, Value>();
  for (const item of collection) {
    if (typeof item === "object") {
      throw new PlinthError(`an item of a \`forEach\` list is its own key, so it cannot be ${describeValue(item)}`, {
        hint: "Use a map, which gives each item a name.",
      });
    }
    if (items.has(String(item))) throw new PlinthError(`\`forEach\` lists ${JSON.stringify(String(item))} twice`);
    items.set(String(item), item);
  }
  return [...items];
}

function condition(marked: Value): boolean | undefined {
  const value = unwrapSecret(marked);
  const flag = toBoolean(value);
  if (flag !== undefined || isUnknown(value)) return flag;
  throw new PlinthError(`\`when\` must be true or false, not ${describeValue(value)}`);
}

async function markUndecided(
  { scope, declaration, type }: Site,
  unknown: string,
  each: Tracked | undefined,
  isNamed: (name: string) => boolean,
): Promise<void> {
  const { source, options } = declaration;
  const reason = `${unknown} of "${scope.prefix}${declaration.name}" is unknown`;
  const given = options.get("parent");
  // Its `when` may turn out false, and then a parent that cannot be evaluated is not an error.
  const chosen = given && unwrapSecret(await new Evaluation(scope, each).value(given).catch(() => UNKNOWN));
  const parent: Urn | undefined = given ? (isResourceRef(chosen) ? chosen.urn : undefined) : scope.parent;
  scope.run.monitor.markUndecided({
    ...{ kind: "children", reason, source },
    // Without its parent, it may be anywhere in the scope.
    parent: parent ?? scope.parent,
    matches: parent && ((child) => child.type === type && isNamed(child.name)),
  });
  if (scope.run.monitor.run.preview) scope.run.warn(`${reason}, so what it makes is undecided`, source);
}
