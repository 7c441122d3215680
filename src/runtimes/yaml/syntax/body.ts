import type { YamlEntry, YamlNode } from "../../../host/yaml-file.ts";
import { isProviderType } from "../../../model/urn.ts";
import type { Problems } from "../problems.ts";
import { ExpressionParser } from "./expressions.ts";
import { entriesOf, Fields } from "./fields.ts";
import { parseInput } from "./inputs.ts";
import { type Body, type Call, type Declaration, type Expr, MODULE_TYPE, type Resource } from "./tree.ts";

const SECTIONS = ["name", "description", "pulumi", "variables", "resources", "modules", "outputs"] as const;
const BODY_KEYS = {
  program: [...SECTIONS, "config", "configuration", "components", "runtime", "namespace", "version"],
  module: [...SECTIONS, "inputs", "providers"],
  component: [...SECTIONS, "inputs"],
} as const;
type BodyKey = (typeof BODY_KEYS)[Body["kind"]][number];

const RESOURCE_KEYS = ["type", "name", "properties", "options", "get", "defaultProvider", "forEach", "when"] as const;
const CALL_KEYS = ["source", "version", "name", "inputs", "providers", "options", "forEach", "when"] as const;

const INHERITED = ["parent", "dependsOn", "protect", "aliases", "retainOnDelete", "deletedWith"];
const CALL_OPTIONS = {
  what: "a module's `options`",
  keys: INHERITED,
  unsupported: Object.fromEntries(
    ["provider", "providers"].map((key) => [key, "Pass a module its providers under `providers`, beside `source`."]),
  ),
};
const RESOURCE_OPTIONS = {
  what: "`options`",
  keys: [
    ...INHERITED,
    ...["provider", "providers", "version", "pluginDownloadURL", "import", "deleteBeforeReplace", "customTimeouts"],
    ...["ignoreChanges", "replaceOnChanges", "additionalSecretOutputs", "replaceWith", "replacementTrigger"],
    "hideDiffs",
  ],
  unsupported: {
    envVarMappings: "Give the provider its settings as properties.",
    hooks: "Remove it.",
  },
};

export interface BodyContext {
  readonly kind: Body["kind"];
  readonly directory: string;
  readonly problems: Problems;
  /** The file also holds a project's settings. */
  readonly shared?: boolean;
}

export interface ParsedBody {
  readonly body: Body;
  readonly components: YamlNode | undefined;
  readonly misnamedSlot: boolean;
}

export function parseBody(node: YamlNode, { kind, directory, problems, shared }: BodyContext): ParsedBody {
  const fields = new Fields<BodyKey>(node, { what: `a ${kind}`, keys: BODY_KEYS[kind], shared }, problems);
  const slots = parseSlots(fields.node("providers"), problems);
  const parser = new ExpressionParser(problems, slots);
  const declarations = new Map<string, Declaration>();
  const section = (name: BodyKey): YamlEntry[] => entriesOf(fields.node(name), `\`${name}\``, problems);
  const declare = (declaration: Declaration): void => {
    const { key, source } = declaration;
    const first = declarations.get(key);
    if (key === "pulumi") problems.add(source, 'the name "pulumi" is reserved');
    else if (!first) declarations.set(key, declaration);
    else problems.add(source, `"${key}" is declared twice`, `It is also on line ${first.source.line}. Rename one.`);
  };

  // It names a version of Pulumi, so it says nothing about Plinth.
  new Fields(fields.node("pulumi"), { what: "`pulumi`", keys: ["requiredVersion"] }, problems);
  // In old Pulumi projects, `config` is the name of a folder.
  if (fields.node("config")?.kind !== "scalar")
    for (const entry of section("config"))
      declare(parseInput(entry, "config value", problems, shared ? undefined : parser));
  for (const entry of section("configuration")) declare(parseInput(entry, "config value", problems, parser));
  for (const entry of section("inputs")) declare(parseInput(entry, "input", problems, parser));
  for (const { key, value } of section("variables"))
    declare({ kind: "variable", key: key.text, source: key.source, value: parser.parse(value) });
  for (const entry of section("resources")) declare(parseResource(entry, parser, problems));
  for (const entry of section("modules")) declare(parseCall(entry, parser, problems));
  const outputs = new Map(section("outputs").map(({ key, value }) => [key.text, parser.parse(value)]));

  const description = fields.prose("description");
  return {
    body: { kind, directory, source: node.source, description, slots, declarations, outputs },
    components: fields.node("components"),
    misnamedSlot: parser.misnamedSlot,
  };
}

function parseSlots(node: YamlNode | undefined, problems: Problems): string[] {
  const hint = "List the named slots that the module needs, like [aws.replica]. Default providers are inherited.";
  if (node && node.kind !== "list") problems.add(node.source, "`providers` must be a list", hint);
  const slots = (node?.kind === "list" ? node.items : []).flatMap((item) =>
    item.kind === "scalar" && /^[A-Za-z][\w-]*\.[\w-]+$/.test(item.text)
      ? item.text
      : (problems.add(item.source, "a slot is named PACKAGE.NAME", hint) ?? []),
  );
  return [...new Set(slots)];
}

function parseRepetition(fields: Fields<string>, parser: ExpressionParser): Pick<Resource, "forEach" | "when"> {
  const [forEach, when] = [fields.entries.get("forEach"), fields.entries.get("when")];
  return { forEach: forEach && parser.parse(forEach.value), when: when && parser.parse(when.value) };
}

function parseResource({ key, value }: YamlEntry, parser: ExpressionParser, problems: Problems): Resource {
  const what = `the resource "${key.text}"`;
  const fields = new Fields<string>(value, { what, keys: RESOURCE_KEYS }, problems);
  const get = new Fields(fields.node("get"), { what: "`get`", keys: ["id", "state"] }, problems);
  const [type = "", id] = [fields.text("type"), get.node("id")];
  const defaultProvider = fields.flag("defaultProvider");
  const rules: [broken: unknown, problem: string][] = [
    [!fields.node("type"), "needs a `type`"],
    [fields.node("get") && !id, "needs an `id` under `get`"],
    [fields.node("get") && fields.node("properties"), "cannot have both `get` and `properties`"],
    [defaultProvider && !isProviderType(type), "is not a provider, so it cannot be the `defaultProvider`"],
    [defaultProvider && fields.entries.has("forEach"), "cannot have both `forEach` and `defaultProvider`"],
  ];
  for (const [broken, problem] of rules) if (broken) problems.add(key.source, `${what} ${problem}`);
  return {
    kind: "resource",
    key: key.text,
    source: key.source,
    name: fields.text("name") || key.text,
    type,
    typeSource: fields.node("type")?.source ?? key.source,
    properties: parser.properties(fields.node("properties") ?? get.node("state"), key.source),
    options: parser.options(fields.node("options"), RESOURCE_OPTIONS),
    id: id && parser.parse(id),
    defaultProvider: defaultProvider && isProviderType(type),
    ...parseRepetition(fields, parser),
  };
}

function parseCall({ key, value }: YamlEntry, parser: ExpressionParser, problems: Problems): Call {
  const what = `the module "${key.text}"`;
  const fields = new Fields<string>(value, { what, keys: CALL_KEYS }, problems);
  const [address, source] = [fields.text("source"), fields.node("source")?.source];
  if (!source || address === "") problems.add(key.source, `${what} needs a \`source\``);
  const providers = new Map<string, Expr>();
  for (const { key: slot, value: given } of entriesOf(fields.node("providers"), "`providers`", problems)) {
    // `aws: aws` is how Terraform spells what happens here anyway.
    if (given.kind === "scalar" && given.text === slot.text && !slot.text.includes(".")) continue;
    providers.set(slot.text, parser.provider(given));
  }
  return {
    kind: "call",
    key: key.text,
    source: key.source,
    name: fields.text("name") || key.text,
    type: MODULE_TYPE,
    origin: address && source ? { address, source, version: fields.text("version") } : undefined,
    properties: parser.properties(fields.node("inputs"), key.source),
    options: parser.options(fields.node("options"), CALL_OPTIONS),
    providers,
    ...parseRepetition(fields, parser),
  };
}
