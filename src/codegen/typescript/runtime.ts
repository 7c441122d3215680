/** The source of `_runtime.js`, which makes the classes and functions that the declarations describe. */
export const RUNTIME: string = `import * as plinth from "plinth";

const BASES = { custom: plinth.CustomResource, component: plinth.ComponentResource, provider: plinth.ProviderResource };
const classes = new Map();
const modules = new Set();

function withDefaults({ token, defaults = [] }, args) {
  if (args == null) args = {};
  if (typeof args !== "object" || Array.isArray(args) || args instanceof Promise || plinth.Output.isInstance(args))
    throw new plinth.RunError("the arguments of " + token + " must be an object; its properties may be outputs");
  return { ...args, ...Object.fromEntries(defaults.filter(([name]) => args[name] === undefined)) };
}

function propsOf(description, args, opts) {
  const exists = opts?.id !== undefined || opts?.urn !== undefined;
  const props = withDefaults(exists ? { token: description.token } : description, args);
  for (const name of description.secretInputs ?? []) {
    if (props[name] !== undefined) props[name] = plinth.secret(props[name]);
  }
  // The SDK makes an output for each key, whatever its value.
  for (const name of description.outputs) if (!Object.hasOwn(props, name)) props[name] = undefined;
  return props;
}

/** One class for each token, whether it is imported from its own module or from an index. */
export function resourceClass(description) {
  const { token, kind, name, methods = [], secretOutputs } = description;
  if (classes.has(token)) return classes.get(token);
  const type = kind === "provider" ? token.split(":")[2] : token;
  class Bound extends BASES[kind] {
    constructor(name, args, opts) {
      const options = secretOutputs ? plinth.mergeOptions(opts, { additionalSecretOutputs: secretOutputs }) : opts;
      super(type, name, propsOf(description, args, opts), options, kind === "component");
    }
  }
  Object.defineProperty(Bound, "name", { value: name });
  if (kind === "custom") {
    Bound.get = (name, id, state, opts) => {
      if (id == null) throw new plinth.RunError("reading a " + token + " takes an ID");
      return new Bound(name, state, { ...opts, id });
    };
  }
  for (const [method, methodToken] of methods) {
    Bound.prototype[method] = function (args) {
      return plinth.runtime.call(methodToken, args, this);
    };
  }
  classes.set(token, Bound);
  announce(token, kind);
  return Bound;
}

function construct(name, token, urn) {
  const Bound = classes.get(token);
  return Bound && new Bound(name, undefined, { urn });
}

/** Lets the SDK turn a reference to a resource into an instance of its class. */
function announce(token, kind) {
  const [packageName, moduleName, name] = token.split(":");
  if (kind === "provider") return plinth.runtime.registerResourcePackage(name, { constructProvider: construct });
  if (!modules.has(moduleName)) plinth.runtime.registerResourceModule(packageName, moduleName, { construct });
  modules.add(moduleName);
}

export function functions(description) {
  return [
    (args, opts) => plinth.runtime.invoke(description.token, withDefaults(description, args), opts),
    (args, opts) => plinth.runtime.invokeOutput(description.token, withDefaults(description, args), opts),
  ];
}
`;
