/** Splits on case and punctuation, keeping acronyms whole: `podIPs` is `pod`, `IPs`; `s3Bucket` is `s3`, `Bucket`. */
function wordsOf(text: string): string[] {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "");
  return plain.match(/[A-Z]{2,}s(?![a-z])|[A-Z][A-Z0-9]*(?![a-z])|[A-Z]?[a-z0-9]+/g) ?? ["unnamed"];
}

const startingWithLetter = (name: string, letter: string): string => (/^\d/.test(name) ? letter + name : name);

export function pascalCase(text: string): string {
  const words = wordsOf(text).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  return startingWithLetter(words.join(""), "N");
}

export function camelCase(text: string): string {
  const name = pascalCase(text);
  return name.charAt(0).toLowerCase() + name.slice(1);
}

export function snakeCase(text: string): string {
  return startingWithLetter(wordsOf(text).join("_").toLowerCase(), "n");
}

/** Hands out names that differ from each other and from the reserved ones. */
export class Scope {
  readonly #taken: Set<string>;
  readonly #key: (name: string) => string;

  /** `key` says which names count as the same: file names must differ by more than case. */
  constructor(reserved: Iterable<string> = [], key: (name: string) => string = (name) => name) {
    this.#key = key;
    this.#taken = new Set([...reserved].map(key));
  }

  has(name: string): boolean {
    return this.#taken.has(this.#key(name));
  }

  /** The name itself if it is free, else with `_`, `_2`, `_3` and so on. */
  claim(wanted: string): string {
    let name = wanted;
    for (let attempt = 1; this.has(name); attempt++) name = `${wanted}_${attempt > 1 ? attempt : ""}`;
    this.#taken.add(this.#key(name));
    return name;
  }
}

/** The last part of a token: `Role` in `aws:iam/role:Role`. */
export const memberName = (token: string): string => token.slice(token.lastIndexOf(":") + 1);
