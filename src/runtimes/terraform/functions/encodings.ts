// Between strings and bytes.
import { isUtf8 } from "node:buffer";
import { gunzipSync } from "node:zlib";
import { type Functions, textFunction } from "./define.ts";
import { FunctionError } from "./function.ts";
import { gzip } from "./gzip/gzip.ts";
import { iconv } from "./libraries.ts";

export function fromBase64(text: string): Buffer {
  const compact = text.replace(/[\r\n]/g, "");
  if (compact.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(compact)) return Buffer.from(compact, "base64");
  throw new FunctionError("the string is not valid Base64", 0);
}

function asText(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new FunctionError("the decoded bytes are not valid UTF-8", 0);
  return bytes.toString();
}

const MAX_UNZIPPED = 256 << 20;

function gunzip(text: string): string {
  const bytes = fromBase64(text);
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_UNZIPPED }).toString();
  } catch {
    throw new FunctionError("the decoded bytes are not gzip data of at most 256 MiB", 0);
  }
}

function urlEncode(text: string): string {
  const escaped = (char: string): string => Buffer.from(char).toString("hex").toUpperCase().replace(/../g, "%$&");
  return text.replace(/[^\w.~-]/gu, (char) => (char === " " ? "+" : escaped(char)));
}

function urlDecode(text: string): string {
  if (/%(?![0-9a-f]{2})/i.test(text)) throw new FunctionError('a "%" is not followed by two hexadecimal digits', 0);
  const decoded = (run: string): string => Buffer.from(run.replaceAll("%", ""), "hex").toString();
  return text.replaceAll("+", " ").replace(/(?:%..)+/g, decoded);
}

/** Names that the library knows and IANA's registry does not. Terraform takes only the registry's. */
const UNREGISTERED = /^(utf\d|ucs|hex|base64|binary|ascii$|utf-7|utf-32|cesu)/i;

function checkEncoding(name: string): string {
  if (!UNREGISTERED.test(name) && iconv().encodingExists(name)) return name;
  throw new FunctionError("this is not the IANA name of a supported encoding", 1, JSON.stringify(name));
}

/** UTF-16 that names no byte order is big-endian, and starts with a byte order mark. */
const hasByteOrderMark = (encoding: string): boolean => encoding.toUpperCase() === "UTF-16";

function encodeText(text: string, name: string): string {
  const [encoding, source] = hasByteOrderMark(name)
    ? ["UTF-16BE", text && `\ufeff${text}`]
    : [checkEncoding(name), text];
  const bytes = iconv().encode(source, encoding);
  if (iconv().decode(bytes, encoding, { stripBOM: false }) === source) return bytes.toString("base64");
  throw new FunctionError("the string has characters that this encoding cannot represent", 0);
}

function decodeText(source: string, name: string): string {
  const bytes = fromBase64(source);
  const byteOrder = bytes[0] === 0xff && bytes[1] === 0xfe ? "UTF-16LE" : "UTF-16BE";
  const stripBOM = hasByteOrderMark(name);
  const text = iconv().decode(bytes, stripBOM ? byteOrder : checkEncoding(name), { stripBOM });
  const cutShort = /^UTF-16/i.test(name) && bytes.length % 2 === 1;
  if (cutShort || text.includes("\ufffd")) throw new FunctionError("the bytes are not valid in this encoding", 0);
  return text;
}

export const encodingFunctions: Functions = {
  base64decode: textFunction(["str"], (text) => asText(fromBase64(text))),
  base64encode: textFunction(["str"], (text) => Buffer.from(text).toString("base64")),
  base64gunzip: textFunction(["str"], gunzip),
  base64gzip: textFunction(["str"], (text) => gzip(Buffer.from(text)).toString("base64")),
  textdecodebase64: textFunction(["source", "encoding"], decodeText),
  textencodebase64: textFunction(["string", "encoding"], encodeText),
  urldecode: textFunction(["str"], urlDecode),
  urlencode: textFunction(["str"], urlEncode),
};
