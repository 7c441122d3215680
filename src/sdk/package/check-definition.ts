// Programs run without a type check, so a mistake in a definition has to be caught here too.
import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import { didYouMean } from "../../util/suggest.ts";
import { type ErasedDefinition, type Shaped, tokenOf } from "./erased.ts";
import { type AnyType, REST, type Shape, type TypeSpec } from "./type.ts";

type Kind = "resource" | "function" | "component" | "method";
type Place = `${Kind} ${"input" | "output"}` | "setting" | "nested property";
type Complain = (message: string, hint?: string) => void;

const PACKAGE_HOOKS = ["checkConfig", "diffConfig", "configure", "close"];
const PACKAGE_KEYS = ["name", "version", "description", "config", "resources", "functions", "components", "fallback"];
const MEMBER_KEYS = ["description", "deprecated", "inputs", "outputs"];

/** The first handler is the one that is required. */
const MEMBERS: Record<Kind, { readonly handlers: readonly [string, ...string[]]; readonly keys: readonly string[] }> = {
  resource: {
    handlers: ["create", "check", "plan", "update", "read", "import", "delete", "recover", "reaches"],
    keys: ["token", "deleteBeforeReplace", "driftIn"],
  },
  function: { handlers: ["invoke"], keys: ["token"] },
  component: { handlers: ["construct", "markSecrets"], keys: ["token", "methods"] },
  method: { handlers: ["call"], keys: [] },
};

/** The modifiers that mean something in some places only. */
const MODIFIERS: readonly (readonly [keyof TypeSpec, string, readonly Place[]])[] = [
  ["generate", "generated", ["resource input"]],
  ["writeOnly", "writeOnly", ["resource input"]],
  ["alsoOutput", "alsoOutput", ["resource input"]],
  ["replaceOnChange", "replaceOnChange", ["resource input", "setting", "nested property"]],
  ["stable", "stable", ["resource output"]],
  ["private", "private", ["resource output"]],
  ["secretWith", "secretWith", ["resource output", "function output"]],
  ["plain", "plain", ["component input", "method input"]],
];

export function checkDefinition(definition: ErasedDefinition): void {
  const problems: Diagnostic[] = [];
  const label = typeof definition?.name === "string" ? `package "${definition.name}"` : "definePackage";
  const complain: Complain = (message, hint) =>
    problems.push({ severity: "error", message: `${label}: ${message}`, hint });

  if (typeof definition?.name !== "string" || !/^[a-zA-Z][\w-]*$/.test(definition.name)) {
    complain("`name` must start with a letter, and hold only letters, digits, - and _");
  } else {
    checkKeys(definition, PACKAGE_HOOKS, PACKAGE_KEYS, complain);
    checkShape(definition.config, "setting", false, complain);
    checkMembers(definition, complain);
  }
  if (problems.length > 0) throw new PlinthError(problems);
}

function checkMembers(definition: ErasedDefinition, complain: Complain): void {
  const taken = new Set(["name", "version", "Provider"]);
  const { resources, functions, components } = definition;
  const groups = [
    ["resource", resources],
    ["function", functions],
    ["component", components],
  ] as const;
  for (const [kind, members] of groups) {
    for (const [key, member] of Object.entries(members ?? {})) {
      const here = within(`${kind} ${key}`, complain);
      if (!checkMember(member, kind, here)) continue;
      const token = tokenOf(definition.name, key, member);
      if (!token.startsWith(`${definition.name}:`) || !/^[^:$]+:[^:$]+:[^:$]+$/.test(token))
        here(`its token must look like ${definition.name}:MODULE:NAME`);
      for (const name of [key, token]) {
        if (taken.has(name)) here(`"${name}" is already in use in the package`);
        taken.add(name);
      }
      for (const [name, method] of Object.entries((kind === "component" && components?.[key]?.methods) || {})) {
        checkMember(method, "method", within(`method ${name}`, here));
        if (member.outputs && Object.hasOwn(member.outputs, name)) here(`"${name}" is both an output and a method`);
      }
    }
  }
}

function checkMember(member: Shaped, kind: Kind, complain: Complain): boolean {
  const { handlers, keys } = MEMBERS[kind];
  if (typeof member !== "object" || member === null) {
    complain(`it must be an object with a \`${handlers[0]}\` function`);
    return false;
  }
  if (Reflect.get(member, handlers[0]) === undefined) complain(`it needs a \`${handlers[0]}\` function`);
  checkKeys(member, handlers, [...MEMBER_KEYS, ...keys], complain);
  const composite = kind === "component" || kind === "method";
  const { inputs = {}, outputs = {} } = member;
  const inputsOk = checkShape(inputs, `${kind} input`, composite, complain);
  if (!checkShape(outputs, `${kind} output`, composite, complain) || !inputsOk) return true;

  const repeated = Object.keys(inputs).filter((name) => inputs[name]?.spec.alsoOutput);
  for (const name of repeated) {
    if (Object.hasOwn(outputs, name)) complain(`"${name}" is declared alsoOutput(), so leave it out of \`outputs\``);
    if (inputs[name]?.spec.writeOnly) complain(`"${name}" cannot be both writeOnly() and alsoOutput()`);
  }
  for (const name of [...repeated, ...Object.keys(outputs)]) {
    const reserved = (name === "id" && kind === "resource") || (name === "urn" && kind !== "function");
    if (reserved) complain(`an output cannot be named "${name}": every ${kind} has that property`);
    for (const source of outputs[name]?.spec.secretWith ?? []) {
      if (!Object.hasOwn(inputs, source) && !inputs[REST])
        complain(`secretWith() on "${name}" names no input: "${source}"`, didYouMean(source, Object.keys(inputs)));
    }
  }
  return true;
}

function checkKeys(object: object, handlers: readonly string[], keys: readonly string[], complain: Complain): void {
  for (const [key, value] of Object.entries(object)) {
    if (value === undefined || keys.includes(key)) continue;
    if (!handlers.includes(key)) complain(`unknown key "${key}"`, didYouMean(key, [...handlers, ...keys]));
    else if (typeof value !== "function") complain(`\`${key}\` must be a function`);
  }
}

function checkShape(shape: Shape | undefined, place: Place, composite: boolean, complain: Complain): boolean {
  if (typeof (shape?.spec as Partial<TypeSpec> | undefined)?.form === "object") {
    complain(`each ${place} must be listed by name`, "Write { size: t.integer() }, with no t.object() around it.");
    return false;
  }
  return Object.entries(shape ?? {})
    .map(([name, type]) => checkType(type, place, composite, within(`${place} "${name}"`, complain)))
    .every(Boolean);
}

function checkType(type: AnyType | undefined, place: Place, composite: boolean, complain: Complain): boolean {
  if (!type?.spec?.form) {
    complain("it is not a type", "Build it with `t`, as in t.string() or t.list(t.integer()).optional().");
    return false;
  }
  for (const [trait, method, places] of MODIFIERS) {
    if (type.spec[trait] && !places.includes(place)) complain(`${method}() has no meaning on a ${place}`);
  }
  const { form, plain, secret } = type.spec;
  if (plain && secret) complain("it cannot be both plain() and secret()", "Only an Output can keep a value secret.");
  if (form.kind === "resource" && !composite)
    complain("t.resource() is for components and methods", "Take the resource's id instead.");
  if (form.kind === "object") return checkShape(form.properties, "nested property", composite, complain);
  const parts = form.kind === "list" ? [form.items] : form.kind === "union" ? form.options : [];
  return parts.every((part) => checkType(part, "nested property", composite, complain));
}

function within(subject: string, complain: Complain): Complain {
  return (message, hint) => complain(`${subject}: ${message}`, hint);
}
