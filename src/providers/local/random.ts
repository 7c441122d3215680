import { randomBytes, randomInt } from "node:crypto";
import { t } from "../../sdk/package/builder.ts";
import { define } from "./root.ts";

const LETTERS_AND_DIGITS = ["abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"];
const SPECIAL = "!#%*+-.:=?@^_~";

const between =
  (least: number, most: number) =>
  (value: number): string | undefined =>
    value < least || value > most ? `must be from ${least} to ${most}` : undefined;

const keepers = t.map(t.any()).optional().describe("Values whose change makes a new one.");

export const password = define.resource({
  description: "A secret password from the system's randomness, kept until an input changes.",
  inputs: {
    length: t.integer().check(between(4, 1024)).default(32).alsoOutput(),
    special: t.boolean().default(true).describe(`Also use ${SPECIAL}`),
    keepers,
  },
  outputs: { result: t.string().secret() },

  create({ length, special }) {
    const classes = special ? [...LETTERS_AND_DIGITS, SPECIAL] : LETTERS_AND_DIGITS;
    const alphabet = classes.join("");
    // Drawing again until every class is there keeps all such passwords equally likely.
    for (;;) {
      const characters = Array.from({ length }, () => alphabet.charAt(randomInt(alphabet.length)));
      if (classes.every((members) => characters.some((character) => members.includes(character))))
        return { outputs: { result: characters.join("") } };
    }
  },

  // It exists nowhere but in the state.
  recover: () => "nothing",
});

export const randomId = define.resource({
  description: "Random bytes for names that must be unique, kept until an input changes. They are not secret.",
  inputs: {
    byteLength: t.integer().check(between(1, 1024)).default(8).alsoOutput(),
    prefix: t.string().optional().describe("Put before each form of the bytes."),
    keepers,
  },
  outputs: {
    hex: t.string().secretWith("prefix"),
    b64Url: t.string().secretWith("prefix"),
    dec: t.string().secretWith("prefix"),
  },

  create({ byteLength, prefix = "" }) {
    const bytes = randomBytes(byteLength);
    const [hex, b64Url] = [bytes.toString("hex"), bytes.toString("base64url")];
    return { id: b64Url, outputs: { hex: prefix + hex, b64Url: prefix + b64Url, dec: prefix + BigInt(`0x${hex}`) } };
  },

  recover: () => "nothing",
});
