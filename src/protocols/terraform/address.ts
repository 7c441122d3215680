// The addresses of module instances and resources, as Terraform writes them: `module.a["x"].data.aws_vpc.main[0]`.

/** A number under `count`, and a string under `for_each`. */
export type InstanceKey = string | number;

export interface ModuleStep {
  readonly name: string;
  readonly key?: InstanceKey;
}

/** The way from a module, usually the root, to one below it. */
export type ModuleAddress = readonly ModuleStep[];

export type ResourceMode = "managed" | "data" | "ephemeral";

export interface ResourceAddress {
  readonly module: ModuleAddress;
  readonly mode: ResourceMode;
  readonly type: string;
  readonly name: string;
  readonly key?: InstanceKey;
}

/** What `moved`, `removed` and `--target` name. Without a last key, it means every instance. */
export type Address =
  { readonly kind: "module"; readonly module: ModuleAddress } | ({ readonly kind: "resource" } & ResourceAddress);

const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\" };

/** `[0]`, `["a"]`, or nothing. */
export function formatKey(key: InstanceKey | undefined): string {
  if (typeof key !== "string") return key === undefined ? "" : `[${key}]`;
  const escaped = key.replace(/["\\]|[$%](?=\{)|(?! )[\p{C}\p{Z}]/gu, (character) => {
    if (character === "$" || character === "%") return character + character;
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return ESCAPES[character] ?? (code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`);
  });
  return `["${escaped}"]`;
}

/** Empty for the root module. */
export function formatModuleAddress(module: ModuleAddress): string {
  return module.map(({ name, key }) => `module.${name}${formatKey(key)}`).join(".");
}

/** A block's address within its module: `aws_vpc.main`, `data.aws_vpc.main` or `ephemeral.random_password.p`. */
export function blockAddress({ mode, type, name }: Pick<ResourceAddress, "mode" | "type" | "name">): string {
  return mode === "managed" ? `${type}.${name}` : `${mode}.${type}.${name}`;
}

export function formatResourceAddress(address: ResourceAddress): string {
  const local = blockAddress(address) + formatKey(address.key);
  return address.module.length === 0 ? local : `${formatModuleAddress(address.module)}.${local}`;
}

/** A block in every instance of its module, which is how a state names dependencies: `module.a.aws_vpc.main`. */
export function blockWithoutKeys(address: ResourceAddress): string {
  return [...address.module.map(({ name }) => `module.${name}`), blockAddress(address)].join(".");
}

export function formatAddress(address: Address): string {
  return address.kind === "module" ? formatModuleAddress(address.module) : formatResourceAddress(address);
}

/** A name, with the key that follows it. `Key` is an expression where keys may be computed. */
export interface AddressPart<Key = InstanceKey> {
  readonly name: string;
  readonly key?: Key;
}

export interface AddressShape<Key> {
  readonly module: readonly AddressPart<Key>[];
  readonly resource?: { readonly mode: ResourceMode; readonly type: string } & AddressPart<Key>;
}

/** Sorts the parts of a dotted path into module steps and a resource. `undefined` if they are no address. */
export function addressShape<Key>(parts: readonly AddressPart<Key>[]): AddressShape<Key> | undefined {
  const module: AddressPart<Key>[] = [];
  let rest = parts;
  for (; rest[0]?.name === "module"; rest = rest.slice(2)) {
    if (!rest[1] || rest[0].key !== undefined) return undefined;
    module.push(rest[1]);
  }
  if (rest.length === 0) return module.length > 0 ? { module } : undefined;
  const prefix = rest[0]?.name;
  const mode = prefix === "data" || prefix === "ephemeral" ? prefix : "managed";
  const [type, last, ...extra] = mode === "managed" ? rest : rest.slice(1);
  if (!type || !last || extra.length > 0 || rest.slice(0, -1).some(({ key }) => key !== undefined)) return undefined;
  return { module, resource: { mode, type: type.name, ...last } };
}

export function addressOf(parts: readonly AddressPart[]): Address | undefined {
  const { module, resource } = addressShape(parts) ?? {};
  return module && (resource ? { kind: "resource", module, ...resource } : { kind: "module", module });
}

const PART = /([\p{ID_Start}_][\p{ID_Continue}-]*)(?:\[(?:(\d{1,15})|"((?:[^"\\]|\\.)*)")\])?(?:\.(?!$)|$)/uy;

/** The reverse of {@link formatAddress}. */
export function tryParseAddress(text: string): Address | undefined {
  const parts: AddressPart[] = [];
  for (PART.lastIndex = 0; PART.lastIndex < text.length; ) {
    const [, name, index, quoted] = PART.exec(text) ?? [];
    if (name === undefined) return undefined;
    const key = quoted === undefined ? index && Number(index) : unescapeKey(quoted);
    parts.push(key === undefined ? { name } : { name, key });
  }
  return addressOf(parts);
}

function unescapeKey(quoted: string): string {
  return quoted.replace(/\\u[\da-f]{4}|\\U00(?:0[\da-f]|10)[\da-f]{4}|\\.|\$\$(?=\{)|%%(?=\{)/gi, (found) => {
    if (found.length > 2) return String.fromCodePoint(Number.parseInt(found.slice(2), 16));
    return Object.keys(ESCAPES).find((character) => ESCAPES[character] === found) ?? found.slice(1);
  });
}

/** A provider configuration, or one instance of it: `module.a.provider["hashicorp/aws"].by_region["eu"]`. */
export interface ProviderConfigAddress {
  /** It has no keys, since a module that configures a provider cannot be repeated. */
  readonly module: ModuleAddress;
  readonly source: string;
  readonly alias?: string;
  readonly key?: InstanceKey;
}

export function formatProviderAddress({ module, source, alias, key }: ProviderConfigAddress): string {
  const local = `provider["${source}"]${alias === undefined ? "" : `.${alias}`}${formatKey(key)}`;
  return module.length === 0 ? local : `${formatModuleAddress(module)}.${local}`;
}

/** The reverse of {@link formatProviderAddress}. */
export function tryParseProviderAddress(text: string): ProviderConfigAddress | undefined {
  const [, prefix, source, alias, key = ""] =
    /^(?:(.+?)\.)?provider\["([^"]+)"\](?:\.([^[]+))?(\[.+\])?$/su.exec(text) ?? [];
  const above = prefix === undefined ? { kind: "module", module: [] } : tryParseAddress(prefix);
  const keyed = tryParseAddress(`module.provider${key}`);
  if (source === undefined || above?.kind !== "module" || !keyed) return undefined;
  return { module: above.module, source, alias, key: keyed.module[0]?.key };
}
