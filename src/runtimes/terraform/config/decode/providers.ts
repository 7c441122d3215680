// `provider` blocks, the entries of `required_providers`, and references to provider configurations.
import { terraformPackageName, terraformSource } from "../../../../model/terraform.ts";
import { formatAddress, parseAddress } from "../../../../protocols/terraform/provider-source.ts";
import { didYouMean } from "../../../../util/suggest.ts";
import { evaluateConstant } from "../../eval/evaluate.ts";
import { type Attribute, type Body, bodySchema } from "../../syntax/body.ts";
import { Problems } from "../../syntax/problems.ts";
import type { Range } from "../../syntax/source.ts";
import { asKeyword, asMap, asNative, asTraversal } from "../../syntax/static.ts";
import type { Expression } from "../../syntax/tree.ts";
import type { ProviderBlock, ProviderReference, RequiredProvider } from "../blocks.ts";
import { impliedSource } from "../providers.ts";
import {
  at,
  checkName,
  constantString,
  listItems,
  quotableTraversal,
  refuseReserved,
  versionConstraint,
} from "./fields.ts";
import { type MergedBlock, ownArguments } from "./shared.ts";

const RESERVED = ["count", "depends_on", "source", "lifecycle", "locals"];
const PROVIDER = bodySchema({
  optional: ["alias", "version", "for_each", "count", "depends_on", "source"],
  blocks: { _: [], lifecycle: [], locals: [] },
});
const ALIAS = bodySchema({ optional: ["alias"] });
const REQUIREMENT_KEYS = ["source", "version", "configuration_aliases"];

/** Only to tell provider blocks apart. What is wrong with it is reported when the block is decoded. */
export function aliasOf(body: Body): string | undefined {
  const ignored = new Problems();
  return constantString(body.extract(ALIAS, ignored).attributes.get("alias"), ignored);
}

export function decodeProvider(block: MergedBlock, problems: Problems): ProviderBlock {
  const {
    labels: [name = ""],
    layers: [base = block.body],
    body,
    range,
  } = block;
  checkLocalName(name, range, problems);
  const content = body.partialContent(PROVIDER, problems);
  refuseReserved(content, RESERVED, problems);
  const [named, versioned] = ["alias", "version"].map((key) => content.attributes.get(key));
  const repeated = base.extract(PROVIDER, new Problems()).attributes.get("for_each");
  const overridden = content.attributes.get("for_each");
  if (overridden && base !== body && overridden.range.file !== repeated?.range.file)
    problems.warn(overridden.range, 'an override cannot change the "for_each" of a provider, so this is ignored');
  const alias = constantString(named, problems);
  if (named && alias !== undefined) checkName(alias, named.expression.range, "alias", problems);
  if (repeated && !named)
    problems.add(repeated.range, 'a provider with "for_each" needs an alias', "A default provider has one instance.");
  if (versioned)
    problems.warn(versioned.range, '"version" in a provider block is deprecated', "Move it to required_providers.");
  const settings = ownArguments(content, problems);
  return {
    ...{ name, alias, range, body: settings, forEach: repeated?.expression },
    version: versionConstraint(versioned, problems),
    isEmpty: settings.members().length === 0 && !repeated,
  };
}

export function checkLocalName(name: string, range: Range, problems: Problems): void {
  if (/^[a-z0-9]+(-[a-z0-9]+)*$/.test(name)) return;
  const hint = "Use lower-case letters and digits, with single hyphens between them.";
  problems.add(range, `${JSON.stringify(name)} is not a valid local name for a provider`, hint);
}

export function decodeRequirement(attribute: Attribute, problems: Problems): RequiredProvider {
  const { name, expression, range } = attribute;
  checkLocalName(name, range, problems);
  const implied = { name, range, source: impliedSource(name), aliases: [] };
  const items = asMap(expression);
  if (!items) {
    if (["literal", "number", "jsonString"].includes(expression.kind))
      return { ...implied, version: versionConstraint(attribute, problems) };
    const hint = `Write it like: ${name} = { source = "hashicorp/${name}", version = "~> 1.0" }`;
    problems.add(expression.range, "an entry of required_providers must be an object", hint);
    return implied;
  }
  const fields = new Map<string, Attribute>();
  for (const { key, value } of items) {
    const text = asKeyword(key) ?? constantString({ name: "key", expression: key, range }, problems) ?? "";
    if (REQUIREMENT_KEYS.includes(text)) fields.set(text, { name: text, expression: value, range: key.range });
    else problems.add(key.range, `unsupported argument ${JSON.stringify(text)}`, didYouMean(text, REQUIREMENT_KEYS));
  }
  return {
    ...implied,
    source: sourceOf(fields.get("source"), problems) ?? implied.source,
    version: versionConstraint(fields.get("version"), problems),
    aliases: listItems(fields.get("configuration_aliases"), problems).flatMap((item) => {
      const reference = providerReference(item, problems);
      if (reference && (reference.name !== name || reference.key))
        problems.add(item.range, `a configuration alias of this provider is written ${name}.ALIAS`);
      return reference?.alias ?? [];
    }),
  };
}

function sourceOf(attribute: Attribute | undefined, problems: Problems): string | undefined {
  if (!attribute) return undefined;
  const { range } = attribute.expression;
  const value = evaluateConstant(attribute.expression, problems);
  if (value.kind === "unknown") return undefined;
  if (value.kind !== "string") return problems.add(range, '"source" must be a string');
  return at(range, problems, () => terraformSource(terraformPackageName(formatAddress(parseAddress(value.value)))));
}

/** Reads `NAME`, `NAME.ALIAS` or `NAME.ALIAS[KEY]`. */
export function providerReference(written: Expression, problems: Problems): ProviderReference | undefined {
  const { range } = written;
  const expression = asNative(written) ?? written;
  const computed = expression.kind === "index" ? expression : undefined;
  const traversal = computed ? asTraversal(computed.source) : quotableTraversal(expression, problems);
  if (traversal) checkLocalName(traversal.root, range, problems);
  const [alias, index, ...rest] = traversal?.steps ?? [];
  if (traversal && !alias && !computed) return { name: traversal.root, range };
  if (traversal && alias?.kind === "attribute" && rest.length === 0) {
    const named = { name: traversal.root, alias: alias.name, range };
    if (!index) return { ...named, key: computed?.key };
    if (index.kind === "index" && !computed) return { ...named, key: index.key };
  }
  return problems.add(range, "this is not a provider reference", "Write NAME, NAME.ALIAS or NAME.ALIAS[KEY].");
}
