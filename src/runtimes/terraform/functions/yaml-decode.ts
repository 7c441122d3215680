// `yamldecode`. The library gives the structure; what a plain scalar means is Terraform's mix of YAML 1.1 and 1.2.
import { isAlias, isMap, isScalar, type ParsedNode, parseAllDocuments, type Scalar, type YAMLMap } from "yaml";
import {
  boolValue,
  convert,
  NULL,
  numberValue,
  objectValue,
  parseNumber,
  stringType,
  stringValue,
  type TfValue,
  tupleValue,
} from "../values/index.ts";
import { checkSize } from "./define.ts";
import { FunctionError } from "./function.ts";
import { formatTimestamp, tryParseTimestamp } from "./timestamps.ts";

const invalid = (summary: string, detail?: string): FunctionError => new FunctionError(summary, 0, detail);

export function decodeYaml(text: string): TfValue {
  const [document, second] = parseAllDocuments(text, { schema: "failsafe", uniqueKeys: false, logLevel: "silent" });
  if (!document) throw invalid("the string holds no YAML document");
  if (second) throw invalid("the string holds more than one YAML document");
  const [error] = document.errors;
  if (error)
    throw invalid(`invalid YAML on line ${error.linePos?.[0].line}`, error.message.replace(/ at line .*/s, ""));
  return new YamlReader().read(document.contents);
}

const STANDARD_TAG = "tag:yaml.org,2002:";

class YamlReader {
  /** Undefined while the anchored node is still being read. */
  private readonly anchors = new Map<string, { value: TfValue; size: number } | undefined>();
  private size = 0;

  read(node: ParsedNode | null): TfValue {
    if (node === null) return NULL;
    if (isAlias(node)) {
      const anchored = this.anchors.get(node.source);
      if (!anchored) throw invalid("an alias refers to no complete, earlier anchor", node.source);
      this.size = checkSize(this.size + anchored.size, "the number of values that aliases expand to");
      return anchored.value;
    }
    const before = this.size++;
    if (node.anchor) this.anchors.set(node.anchor, undefined);
    const tag = node.tag?.replace(STANDARD_TAG, "");
    if (tag && !isScalar(node) && tag !== (isMap(node) ? "map" : "seq")) throw invalid("unsupported tag", node.tag);
    const value = isScalar(node)
      ? scalarValue(node, tag)
      : isMap(node)
        ? this.mapping(node)
        : tupleValue(node.items.map((item) => this.read(item)));
    if (node.anchor) this.anchors.set(node.anchor, { value, size: this.size - before });
    return value;
  }

  private mapping(node: YAMLMap.Parsed): TfValue {
    const entries = new Map<string, TfValue>();
    for (const pair of node.items) {
      const [key, value] = [this.read(pair.key), this.read(pair.value)];
      if (key.value === "<<" && isScalar(pair.key) && pair.key.type === "PLAIN") {
        if (value.kind !== "object") throw invalid('only a mapping can be merged with "<<"');
        for (const [name, part] of value.value) entries.set(name, part);
      } else if (key.kind === "string" || key.kind === "number" || key.kind === "bool")
        entries.set(convert(key, stringType).value as string, value);
      else throw invalid("a mapping key must be a string");
    }
    return objectValue(entries);
  }
}

const KIND_OF_TAG = new Map(Object.entries({ bool: "bool", int: "number", float: "number", null: "null" }));

function scalarValue(node: Scalar.Parsed, tag: string | undefined): TfValue {
  const text = node.source;
  if (tag === "binary") {
    if (!/^[A-Za-z0-9+/=\r\n]*$/.test(text)) throw invalid("a !!binary value is not valid Base64");
    return stringValue(text);
  }
  if (tag && tag !== "str" && tag !== "timestamp" && !KIND_OF_TAG.has(tag)) throw invalid("unsupported tag", node.tag);
  if (tag === "str" || node.type === "QUOTE_DOUBLE" || node.type === "QUOTE_SINGLE") return stringValue(text);
  const value = plainValue(text);
  if (tag && value.kind !== (KIND_OF_TAG.get(tag) ?? "string")) throw invalid(`a value is not a valid !!${tag}`, text);
  return value;
}

function plainValue(text: string): TfValue {
  if (/^(|~|null|Null|NULL)$/.test(text)) return NULL;
  if (/^([yY]|yes|Yes|YES|true|True|TRUE|on|On|ON)$/.test(text)) return boolValue(true);
  if (/^([nN]|no|No|NO|false|False|FALSE|off|Off|OFF)$/.test(text)) return boolValue(false);
  if (/^[-+]?\.(inf|Inf|INF)$/.test(text)) return numberValue(text.startsWith("-") ? -Infinity : Infinity);
  if (/^\.(nan|NaN|NAN)$/.test(text)) throw invalid("the language has no NaN");
  if (/^(0o[0-7]+|0x[0-9a-fA-F]+)$/.test(text)) return numberValue(BigInt(text));
  const number = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/.test(text) ? parseNumber(text) : undefined;
  return number ?? stringValue(asTimestamp(text) ?? text);
}

const LOOSE_TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt ])(\d\d?):(\d\d?):(\d\d?)(?:\.\d+)?(Z|[-+]\d\d:\d\d)?)?$/;

function asTimestamp(text: string): string | undefined {
  const [, year, month, day, separator = " ", hour, minute, second, zone] = LOOSE_TIMESTAMP.exec(text) ?? [];
  if (!year || (separator === " ") !== (zone === undefined)) return undefined;
  const two = (digits = ""): string => digits.padStart(2, "0");
  const time = tryParseTimestamp(
    `${year}-${two(month)}-${two(day)}T${two(hour)}:${two(minute)}:${two(second)}${zone ?? "Z"}`,
  );
  return time && formatTimestamp(time);
}
