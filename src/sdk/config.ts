import { PlinthError } from "../model/diagnostic.ts";
import { parseExactly, stringifyExactly } from "../model/json-text.ts";
import { reveal } from "../model/secrecy.ts";
import { SECRET_TEXT, type Value } from "../model/value.ts";
import { containsSecret } from "../model/value-walk.ts";
import { shellWord } from "../util/shell.ts";
import { closest } from "../util/suggest.ts";
import { getProject } from "./metadata.ts";
import { outputFrom } from "./output.ts";
import type { Output } from "./output-types.ts";
import { known } from "./resolved.ts";
import { currentRun } from "./scope.ts";

export interface StringConfigOptions<K extends string = string> {
  allowedValues?: readonly K[];
  minLength?: number;
  maxLength?: number;
  pattern?: string | RegExp;
}

export interface NumberConfigOptions {
  min?: number;
  max?: number;
}

/** Reads a setting's text as one type. `refuse` takes what the text should have been. */
interface Reader<T> {
  /** As in `getSecretNumber`. */
  readonly suffix: string;
  parse(text: string, refuse: (expected: string) => never): T;
}

function asString<K extends string>(options: StringConfigOptions<K> = {}): Reader<K> {
  const { allowedValues, minLength = 0, maxLength = Number.POSITIVE_INFINITY, pattern } = options;
  return {
    suffix: "",
    parse(text, refuse) {
      if (allowedValues && !allowedValues.includes(text as K)) refuse(`one of ${allowedValues.join(", ")}`);
      if (text.length < minLength) refuse(`at least ${minLength} characters long`);
      if (text.length > maxLength) refuse(`at most ${maxLength} characters long`);
      if (pattern !== undefined && text.search(pattern) < 0) refuse(`text that matches ${pattern}`);
      return text as K;
    },
  };
}

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

function asNumber({ min, max }: NumberConfigOptions = {}): Reader<number> {
  return {
    suffix: "Number",
    parse(text, refuse) {
      const number = Number(text);
      if (!DECIMAL.test(text.trim()) || !Number.isFinite(number)) refuse("a number");
      if (/^[+-]?\d+$/.test(text.trim()) && !Number.isSafeInteger(number)) refuse("small enough to stay exact");
      if (min !== undefined && number < min) refuse(`at least ${min}`);
      if (max !== undefined && number > max) refuse(`at most ${max}`);
      return number;
    },
  };
}

const asBoolean: Reader<boolean> = {
  suffix: "Boolean",
  parse: (text, refuse) => text === "true" || (text === "false" ? false : refuse("true or false")),
};

function asObject<T>(): Reader<T> {
  return {
    suffix: "Object",
    parse(text, refuse) {
      try {
        return parseExactly(text) as T;
      } catch {
        return refuse("a list, a map or JSON text");
      }
    },
  };
}

const hidden = <T>(value: T): Output<T> => outputFrom(Promise.resolve({ ...known(value), secret: true }));
/**
 * The stack's settings in one namespace, by default the project's. `get…` gives `undefined` for a key that is not set,
 * and `require…` fails. A secret can be read only with the `…Secret…` methods, which give outputs.
 */
export class Config {
  readonly name: string;

  constructor(name?: string) {
    this.name = (name ?? getProject()).replace(/:config$/, "");
  }

  get<K extends string = string>(key: string, opts?: StringConfigOptions<K>): K | undefined {
    return this.#get(key, asString(opts));
  }
  getBoolean(key: string): boolean | undefined {
    return this.#get(key, asBoolean);
  }
  getNumber(key: string, opts?: NumberConfigOptions): number | undefined {
    return this.#get(key, asNumber(opts));
  }
  getObject<T>(key: string): T | undefined {
    return this.#get(key, asObject<T>());
  }

  getSecret<K extends string = string>(key: string, opts?: StringConfigOptions<K>): Output<K> | undefined {
    return this.#getSecret(key, asString(opts));
  }
  getSecretBoolean(key: string): Output<boolean> | undefined {
    return this.#getSecret(key, asBoolean);
  }
  getSecretNumber(key: string, opts?: NumberConfigOptions): Output<number> | undefined {
    return this.#getSecret(key, asNumber(opts));
  }
  getSecretObject<T>(key: string): Output<T> | undefined {
    return this.#getSecret(key, asObject<T>());
  }

  require<K extends string = string>(key: string, opts?: StringConfigOptions<K>): K {
    return this.#read(key, asString(opts), "require");
  }
  requireBoolean(key: string): boolean {
    return this.#read(key, asBoolean, "require");
  }
  requireNumber(key: string, opts?: NumberConfigOptions): number {
    return this.#read(key, asNumber(opts), "require");
  }
  requireObject<T>(key: string): T {
    return this.#read(key, asObject<T>(), "require");
  }

  requireSecret<K extends string = string>(key: string, opts?: StringConfigOptions<K>): Output<K> {
    return hidden(this.#read(key, asString(opts), "secret"));
  }
  requireSecretBoolean(key: string): Output<boolean> {
    return hidden(this.#read(key, asBoolean, "secret"));
  }
  requireSecretNumber(key: string, opts?: NumberConfigOptions): Output<number> {
    return hidden(this.#read(key, asNumber(opts), "secret"));
  }
  requireSecretObject<T>(key: string): Output<T> {
    return hidden(this.#read(key, asObject<T>(), "secret"));
  }

  #lookUp(key: string): Value | undefined {
    return currentRun("Config").monitor.run.config.get(`${this.name}:${key}`) ?? undefined;
  }

  #get<T>(key: string, reader: Reader<T>): T | undefined {
    return this.#lookUp(key) === undefined ? undefined : this.#read(key, reader, "get");
  }

  #getSecret<T>(key: string, reader: Reader<T>): Output<T> | undefined {
    return this.#lookUp(key) === undefined ? undefined : hidden(this.#read(key, reader, "secret"));
  }

  #read<T>(key: string, reader: Reader<T>, how: "get" | "require" | "secret"): T {
    const { config, project, stack } = currentRun("Config").monitor.run;
    const fullKey = `${this.name}:${key}`;
    const typedKey = shellWord(this.name === project && !key.includes(":") ? key : fullKey);
    const command = `plinth config set ${how === "secret" ? "--secret " : ""}${typedKey} VALUE --stack ${shellWord(stack)}`;
    const value = this.#lookUp(key);
    if (value === undefined) {
      const siblings = [...config.keys()].filter((other) => other.startsWith(`${this.name}:`));
      const similar = closest(
        key,
        siblings.map((other) => other.slice(this.name.length + 1)),
      );
      const aside = similar === undefined ? "" : `The stack has ${JSON.stringify(similar)}. `;
      throw new PlinthError(`the config key ${JSON.stringify(fullKey)} is not set`, {
        hint: `${aside}To set it, run: ${command}`,
      });
    }
    if (how !== "secret" && containsSecret(value)) {
      throw new PlinthError(
        `the config key ${JSON.stringify(fullKey)} is a secret, and a plain value would not stay one`,
        {
          hint: `Read it with ${how}Secret${reader.suffix}, which returns an Output.`,
        },
      );
    }
    const plain = reveal(value);
    const text = typeof plain === "string" ? plain : stringifyExactly(plain);
    return reader.parse(text, (expected) => {
      const shown = how === "secret" ? SECRET_TEXT : JSON.stringify(text);
      throw new PlinthError(`the config key ${JSON.stringify(fullKey)} must be ${expected}, but is ${shown}`, {
        hint: `To change it, run: ${command}`,
      });
    });
  }
}
