import { createHash, randomBytes } from "node:crypto";
import { stringType, stringValue, unknownValue } from "../values/index.ts";
import { define, type Functions, integerOf, numberParam, stringParam, textFunction } from "./define.ts";
import { FunctionError } from "./function.ts";
import { bcrypt } from "./libraries.ts";
import { rsaDecrypt } from "./rsa.ts";

const digest =
  (algorithm: string, encoding: "hex" | "base64") =>
  (data: string | Buffer): string =>
    createHash(algorithm).update(data).digest(encoding);

/** Each is a function of a string, and with "file" before its name, of a file. */
export const DIGESTS = Object.entries({
  md5: digest("md5", "hex"),
  sha1: digest("sha1", "hex"),
  sha256: digest("sha256", "hex"),
  sha512: digest("sha512", "hex"),
  base64sha256: digest("sha256", "base64"),
  base64sha512: digest("sha512", "base64"),
});

const asUuid = (bytes: Buffer): string =>
  bytes.toString("hex", 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

/** From RFC 9562. */
const NAMESPACES = new Map(
  Object.entries({ dns: 0, url: 1, oid: 2, x500: 4 }).map(([name, n]) => [name, `6ba7b81${n}9dad11d180b400c04fd430c8`]),
);
const UUID = /^(?:(?:urn:uuid:)?[\da-f]{8}(?:-[\da-f]{4}){4}[\da-f]{8}|[\da-f]{32})$/i;

function uuidV5(namespace: string, name: string): string {
  const id = NAMESPACES.get(namespace) ?? namespace.replace(/^\{(.{36})\}$/, "$1");
  if (!UUID.test(id)) throw new FunctionError("the namespace must be dns, url, oid, x500 or a UUID", 0);
  const seed = Buffer.from(id.replaceAll("-", "").slice(-32), "hex");
  const hash = createHash("sha1").update(seed).update(name).digest();
  hash.writeUInt8((hash.readUInt8(6) & 0x0f) | 0x50, 6);
  hash.writeUInt8((hash.readUInt8(8) & 0x3f) | 0x80, 8);
  return asUuid(hash);
}

const DEFAULT_COST = 10;

const bcryptFunction = define({
  parameters: [stringParam("str")],
  variadic: numberParam("cost"),
  returns: stringType,
  run([text, given, extra], type, { planning }) {
    if (planning) return unknownValue(type);
    if (extra) throw new FunctionError("the function takes one or two arguments", 2);
    const cost = given ? integerOf(given, 1) : DEFAULT_COST;
    if (cost > 31) throw new FunctionError("the cost must be at most 31", 1);
    if (Buffer.byteLength(text.value) > 72) throw new FunctionError("bcrypt takes at most 72 bytes", 0);
    const salt = bcrypt().genSaltSync(cost < 4 ? DEFAULT_COST : cost);
    return stringValue(
      bcrypt().hashSync(
        text.value,
        salt.replace("$2b$", () => "$2a$"),
      ),
    );
  },
});

export const hashFunctions: Functions = {
  ...Object.fromEntries(DIGESTS.map(([name, hash]) => [name, textFunction(["str"], hash)])),
  bcrypt: bcryptFunction,
  rsadecrypt: textFunction(["ciphertext", "privatekey"], rsaDecrypt),
  uuid: define({
    parameters: [],
    returns: stringType,
    run: (_, type, { planning }) => (planning ? unknownValue(type) : stringValue(asUuid(randomBytes(16)))),
  }),
  uuidv5: textFunction(["namespace", "name"], uuidV5),
};
