import type { Registration } from "../model/monitor.ts";
import { isProviderType, packageOf, parseUrn, type Urn } from "../model/urn.ts";
import { SECRET_TEXT } from "../model/value.ts";
import type { ProviderResource, Resource } from "./resource.ts";
import { type Identity, stateOf } from "./resource-state.ts";
import { currentRun } from "./scope.ts";

/** Makes the class of a module's type for a reference, by passing the `urn` option to its constructor. */
export interface ResourceModule {
  readonly version?: string | undefined;
  construct(name: string, type: string, urn: string): Resource | undefined;
}

export interface ResourcePackage {
  readonly version?: string | undefined;
  constructProvider(name: string, type: string, urn: string): ProviderResource;
}

const KEY: unique symbol = Symbol.for("plinth.resourceModules");
const holder = globalThis as { [KEY]?: Map<string, ResourceModule["construct"][]> };
holder[KEY] ??= new Map();
const constructors = holder[KEY];

type PlainConstructor = (urn: Urn, custom: boolean) => Resource;
let constructPlain: PlainConstructor;

/** Sets what a reference becomes when no module knows its type. The base classes need this file, so they call it. */
export function registerPlainConstructor(construct: PlainConstructor): void {
  constructPlain = construct;
}

/** Lets references to the types `PACKAGE:MODULE:*` arrive as instances of their own classes. `*` is any module. */
export function registerResourceModule(packageName: string, moduleName: string, module: ResourceModule): void {
  const key = `${packageName}:${moduleName}`;
  constructors.set(key, [module.construct.bind(module), ...(constructors.get(key) ?? [])]);
}

/** Lets references to a package's providers arrive as instances of their own class. */
export function registerResourcePackage(packageName: string, resourcePackage: ResourcePackage): void {
  constructors.set(packageName, [resourcePackage.constructProvider.bind(resourcePackage)]);
}

/**
 * The resource behind a URN: the very object, if this program declared it, and otherwise one that fetches its outputs
 * when they are first used. `id` is from the reference, if there is one; a component has none.
 */
export function resourceFor(urn: Urn, id?: Registration["id"]): Resource {
  const programRun = currentRun("a resource reference");
  const existing = programRun.resources.get(urn);
  // A URN alone does not tell a custom resource from a component, so a reference may know better.
  if (existing && (id === undefined || stateOf(existing).kind === "custom")) return existing;
  const resource = construct(urn, id !== undefined);
  // A placeholder for a secret ID is no use: the real one has to be fetched.
  if (id !== undefined && id !== SECRET_TEXT) {
    const identity: Promise<Identity> = Promise.resolve({ urn, id });
    stateOf(resource).identity = () => identity;
  }
  programRun.resources.set(urn, resource);
  return resource;
}

function construct(urn: Urn, custom: boolean): Resource {
  const { type, name } = parseUrn(urn);
  const key = isProviderType(type) ? packageOf(type) : type.slice(0, type.lastIndexOf(":"));
  const anyModule = isProviderType(type) ? undefined : constructors.get(`${packageOf(type)}:*`);
  for (const make of [...(constructors.get(key) ?? []), ...(anyModule ?? [])]) {
    const resource = make(name, type, urn);
    if (resource) return resource;
  }
  return constructPlain(urn, custom);
}
