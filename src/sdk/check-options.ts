import { PlinthError } from "../model/diagnostic.ts";
import { parseDuration } from "../model/duration.ts";
import type { Goal } from "../model/goal.ts";
import { parsePathPattern } from "../model/property-path.ts";
import { isProviderType, packageOf, parseUrn } from "../model/urn.ts";
import { didYouMean } from "../util/suggest.ts";
import type { CustomResourceOptions, InvokeOutputOptions } from "./options.ts";
import { isOutput, isThenable } from "./output.ts";
import { isPlainObject } from "./resolved.ts";
import type { ProviderResource } from "./resource.ts";
import { describeResource, isResource, stateOf } from "./resource-state.ts";

/** Throws if an option's value will not do. `name` is the option as a message calls it. */
type Check = (value: unknown, name: string) => void;

export function describeValue(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (isOutput(value)) return "an Output";
  if (isResource(value)) return describeResource(stateOf(value));
  if (Array.isArray(value)) return "a list";
  if (typeof value !== "object") return `a ${typeof value}`;
  return isPlainObject(value) ? "an object" : `an instance of ${value.constructor?.name}`;
}

function isProvider(value: unknown): value is ProviderResource {
  return isResource(value) && isProviderType(stateOf(value).type);
}

function expecting(what: string, test: (value: unknown) => boolean): Check {
  return (value, name) => {
    if (!test(value)) throw new PlinthError(`\`${name}\` must be ${what}, but is ${describeValue(value)}`);
  };
}

const anything: Check = () => {};
const boolean = expecting("true or false", (value) => typeof value === "boolean");
const string = expecting("a string", (value) => typeof value === "string");
const callback = expecting("a function", (value) => typeof value === "function");
const resource = expecting("a resource", isResource);
const provider = expecting("a provider", isProvider);
const list = expecting("a list", Array.isArray);
const object = expecting("an object", isPlainObject);

/** What is still to come is checked again when it has arrived. */
function eventually(check: Check): Check {
  return (value, name) => {
    if (!isOutput(value) && !isThenable(value)) check(value, name);
  };
}

function listOf(check: Check): Check {
  return (value, name) => {
    list(value, name);
    for (const [index, item] of (value as unknown[]).entries()) check(item, `${name}[${index}]`);
  };
}

function parsedBy(parse: (text: string) => unknown): Check {
  return (value, name) => {
    string(value, name);
    parse(value as string);
  };
}

function fields(checks: Readonly<Record<string, Check>>): Check {
  const known = new Map(Object.entries(checks));
  return (value, name) => {
    object(value, name || "options");
    for (const [key, item] of Object.entries(value as object)) {
      const [check, path] = [known.get(key), name ? `${name}.${key}` : key];
      if (check && item !== undefined) check(item, path);
      else if (item !== undefined) throw unknownOption(path, key, [...known.keys()]);
    }
  };
}

const UNSUPPORTED = new Set(["envVarMappings", "customTimeouts.read"]);

function unknownOption(path: string, key: string, candidates: readonly string[]): PlinthError {
  if (UNSUPPORTED.has(path)) return new PlinthError(`the option \`${path}\` is not supported`, { hint: "Remove it." });
  return new PlinthError(`there is no option \`${path}\``, {
    hint: didYouMean(key, candidates) ?? `The options are ${candidates.join(", ")}.`,
  });
}

export const checkDependsOn: Check = eventually((value, name) =>
  Array.isArray(value) ? listOf(eventually(resource))(value, name) : resource(value, name),
);

const text = eventually(string);
const urn = parsedBy(parseUrn);
const aliasParent = eventually((value, name) => (isResource(value) ? undefined : urn(value, name)));
const aliasSpec = fields({ name: text, type: text, parent: aliasParent, stack: text, project: text });
export const checkAliases: Check = listOf(
  eventually((value, name) => (typeof value === "string" ? urn(value, name) : aliasSpec(value, name))),
);

const providers: Check = (value, name) => {
  if (!isPlainObject(value)) return listOf(provider)(value, name);
  for (const [key, item] of Object.entries(value)) {
    if (item === undefined) continue;
    provider(item, `${name}.${key}`);
    const served = packageOf(stateOf(item as ProviderResource).type);
    if (served !== key) {
      throw new PlinthError(`\`${name}.${key}\` is a provider of the package ${JSON.stringify(served)}`, {
        hint: `Put it under ${JSON.stringify(served)}, or give the providers as a list.`,
      });
    }
  }
};

const duration = parsedBy(parseDuration);
const paths = listOf(parsedBy(parsePathPattern));
const isHook = (kind: string, value: unknown): boolean => (value as { kind?: unknown } | undefined)?.kind === kind;
const hooks = listOf(
  expecting("a ResourceHook or a function", (value) => typeof value === "function" || isHook("resource", value)),
);
const deleteHooks = listOf(expecting("a ResourceHook, which has a name", (value) => isHook("resource", value)));
const errorHooks = listOf(expecting("an ErrorHook", (value) => isHook("error", value)));
const COMMON = { parent: resource, provider, dependsOn: checkDependsOn, version: string, pluginDownloadURL: string };
const invokeOptions = fields({ ...COMMON, async: boolean });
const resourceOptions = fields({
  ...COMMON,
  providers,
  protect: boolean,
  ignoreChanges: paths,
  replaceOnChanges: paths,
  hideDiffs: paths,
  hooks: fields({
    beforeCreate: hooks,
    afterCreate: hooks,
    beforeUpdate: hooks,
    afterUpdate: hooks,
    beforeDelete: deleteHooks,
    afterDelete: deleteHooks,
    onError: errorHooks,
  }),
  replacementTrigger: anything,
  replaceWith: listOf(resource),
  aliases: checkAliases,
  customTimeouts: fields({ create: duration, update: duration, delete: duration }),
  retainOnDelete: boolean,
  deletedWith: resource,
  transformations: listOf(callback),
  transforms: listOf(callback),
  id: text,
  urn,
  deleteBeforeReplace: boolean,
  additionalSecretOutputs: listOf(string),
  import: string,
});

export const checkBundleOptions: Check = fields({
  external: listOf(string),
  format: expecting('"esm" or "cjs"', (value) => value === "esm" || value === "cjs"),
  target: string,
  minify: boolean,
  sourcemap: boolean,
});

export function checkResourceOptions(kind: Goal["kind"], type: string, options: CustomResourceOptions): void {
  resourceOptions(options, "");
  for (const name of ["id", "import"] as const) {
    if (kind === "custom" || options[name] === undefined) continue;
    throw new PlinthError(`a component cannot have the option \`${name}\``, {
      hint: "Only a resource that a provider manages can be read or imported. Set it on the component's children.",
    });
  }
  if (options.id !== undefined && options.import !== undefined) {
    throw new PlinthError("the options `id` and `import` cannot be used together", {
      hint: "Use `id` to read a resource that something else manages, and `import` to take it over.",
    });
  }
  if (options.id === "" || options.import === "") throw new PlinthError("the ID to read or import is empty");
  if (isProviderType(type) && options.provider) {
    throw new PlinthError("a provider cannot have the option `provider`", { hint: "Remove it." });
  }
  if (kind === "custom") checkServes(options.provider, type);
}

export function checkInvokeOptions(token: string, options: InvokeOutputOptions): void {
  invokeOptions(options, "");
  checkServes(options.provider, token);
}

function checkServes(given: ProviderResource | undefined, token: string): void {
  if (!given || packageOf(stateOf(given).type) === packageOf(token)) return;
  const needed = JSON.stringify(packageOf(token));
  throw new PlinthError(`\`provider\` is ${describeValue(given)}, which does not serve the package ${needed}`, {
    hint: `Give it a provider of ${needed}. To hand a provider down to a resource's children, use \`providers\`.`,
  });
}

/** Puts what the problem is about in front of each message that `check` throws. */
export function about<T>(subject: string, check: () => T): T {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof PlinthError)) throw error;
    throw new PlinthError(error.diagnostics.map((found) => ({ ...found, message: `${subject}: ${found.message}` })));
  }
}
