import { isIPv6 } from "node:net";
import { boolType, boolValue, listType, stringType, stringValue } from "../values/index.ts";
import {
  bigIntegerOf,
  define,
  type Functions,
  integerOf,
  numberParam,
  stringList,
  stringParam,
  textFunction,
} from "./define.ts";
import { FunctionError } from "./function.ts";

interface Network {
  /** The first address. */
  readonly base: bigint;
  readonly bits: 32 | 128;
  readonly length: number;
}

const sizeOf = (bits: number, length: number): bigint => 1n << BigInt(bits - length);
const canonicalV6 = (text: string): string => new URL(`http://[${text}]`).hostname.slice(1, -1);

/** Leading zeros are decimal here, where most libraries read them as octal or refuse them. */
function parseAddress(text: string): Network | undefined {
  const octets = /^\d+\.\d+\.\d+\.\d+$/.test(text) ? text.split(".").map(BigInt) : undefined;
  if (octets?.every((octet) => octet < 256n))
    return { base: octets.reduce((total, octet) => (total << 8n) | octet), bits: 32, length: 32 };
  const trimmed = text.replace(/\b0+\B/g, "");
  if (!isIPv6(trimmed) || text.includes("%")) return undefined;
  const [head = [], tail = []] = canonicalV6(trimmed)
    .split("::")
    .map((half) => half.split(":"));
  const groups = [...head, ...new Array<string>(8 - head.length - tail.length).fill(""), ...tail];
  return { base: BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`), bits: 128, length: 128 };
}

function parseNetwork(text: string, position: number): Network {
  const [, host = "", digits] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  const [address, length] = [parseAddress(host), Number(digits)];
  if (!address || length > address.bits)
    throw new FunctionError("a prefix such as 10.0.0.0/16 is required", position, JSON.stringify(text));
  return { base: address.base - (address.base % sizeOf(address.bits, length)), bits: address.bits, length };
}

const isV4 = (address: bigint, bits: number): boolean => bits === 32 || address >> 32n === 0xffffn;

function formatAddress(address: bigint, bits: number): string {
  if (isV4(address, bits)) return [24n, 16n, 8n, 0n].map((shift) => (address >> shift) & 255n).join(".");
  const hex = address.toString(16).padStart(32, "0");
  return canonicalV6(hex.replace(/.{4}(?!$)/g, "$&:"));
}

const formatNetwork = ({ base, bits, length }: Network): string =>
  `${formatAddress(base, bits)}/${isV4(base, bits) ? length - (bits - 32) : length}`;

function extendedLength({ bits, length }: Network, added: number, position: number): number {
  if (added >= 0 && length + added <= bits) return length + added;
  throw new FunctionError(`the prefix can be extended by 0 to ${bits - length} bits`, position);
}

const cidrhost = define({
  parameters: [stringParam("prefix"), numberParam("hostnum")],
  returns: stringType,
  run([prefix, number]) {
    const host = bigIntegerOf(number, 1);
    const { base, bits, length } = parseNetwork(prefix.value, 0);
    const size = sizeOf(bits, length);
    if (host >= size || host < -size) throw new FunctionError("the prefix has no host with that number", 1, `${host}`);
    return stringValue(formatAddress(base + (host < 0n ? size + host : host), bits));
  },
});

const cidrsubnet = define({
  parameters: [stringParam("prefix"), numberParam("newbits"), numberParam("netnum")],
  returns: stringType,
  run([prefix, added, number]) {
    const network = parseNetwork(prefix.value, 0);
    const [length, index] = [extendedLength(network, integerOf(added, 1), 1), bigIntegerOf(number, 2)];
    if (index < 0n || index >= sizeOf(length, network.length))
      throw new FunctionError("the new bits are too few for a subnet with that number", 2, `${index}`);
    return stringValue(
      formatNetwork({ ...network, base: network.base + index * sizeOf(network.bits, length), length }),
    );
  },
});

const cidrsubnets = define({
  parameters: [stringParam("prefix")],
  variadic: numberParam("newbits"),
  returns: listType(stringType),
  run([prefix, ...additions]) {
    const network = parseNetwork(prefix.value, 0);
    const end = network.base + sizeOf(network.bits, network.length);
    let free = network.base;
    const subnets = additions.map((addition, index) => {
      const added = integerOf(addition, index + 1);
      if (added < 1 || added > 32) throw new FunctionError("the prefix must be extended by 1 to 32 bits", index + 1);
      const length = extendedLength(network, added, index + 1);
      const size = sizeOf(network.bits, length);
      const base = ((free + size - 1n) / size) * size;
      free = base + size;
      if (free > end) throw new FunctionError("the prefix has no room left for this subnet", index + 1);
      return formatNetwork({ ...network, base, length });
    });
    return stringList(subnets);
  },
});

function netmask(prefix: string): string {
  const { bits, length } = parseNetwork(prefix, 0);
  if (bits !== 32) throw new FunctionError("only an IPv4 prefix has a netmask", 0);
  return formatAddress(sizeOf(32, 0) - sizeOf(32, length), 32);
}

const cidrcontains = define({
  parameters: [stringParam("containing_prefix"), stringParam("contained_ip_or_prefix")],
  returns: boolType,
  neverNull: false,
  run([container, contained]) {
    const outer = parseNetwork(container.value, 0);
    const inner = parseAddress(contained.value) ?? parseNetwork(contained.value, 1);
    if (inner.bits !== outer.bits) throw new FunctionError("one address is IPv4 and the other is IPv6", 1);
    const size = sizeOf(outer.bits, outer.length);
    return boolValue(inner.length >= outer.length && inner.base / size === outer.base / size);
  },
});

export const networkFunctions: Functions = {
  cidrcontains,
  cidrhost,
  cidrnetmask: textFunction(["prefix"], netmask),
  cidrsubnet,
  cidrsubnets,
};
