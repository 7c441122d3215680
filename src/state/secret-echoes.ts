// A provider may repeat a secret where no mark can go or none was put: in an ID, in an output such as an ARN, in an error.
import { withoutCopies } from "../model/secrecy.ts";
import { SecretTexts } from "../model/secret-texts.ts";
import { isList, isMap, isSecret, type Value } from "../model/value.ts";
import { containsSecret } from "../model/value-walk.ts";
import type { ResourceRecord } from "./record.ts";

/** A shorter secret turns up inside IDs and names by chance, so it counts only where it is the whole text. */
const MIN_EMBEDDED_LENGTH = 8;

/** A record is shown, journalled and stored in turn. */
const found = new WeakMap<ResourceRecord, SecretEchoes>();

/** The secrets of one record, as they may be found in its unmarked texts. */
export class SecretEchoes {
  readonly #secrets: SecretTexts;
  /** What the program gave in the clear is public, even if a secret happens to hold the same text. */
  readonly #given: string;
  readonly #plainOutputs: ReadonlySet<string>;

  private constructor({ urn, inputs, outputs, private: notes }: ResourceRecord) {
    const [secrets, given, plainOutputs]: [string[], string[], string[]] = [[], [urn], []];
    collectTexts(inputs, given, secrets);
    collectTexts(outputs, plainOutputs, secrets);
    collectTexts(withoutCopies(notes), [], secrets);
    this.#secrets = new SecretTexts(secrets);
    this.#given = given.join("\n");
    this.#plainOutputs = new Set(plainOutputs);
  }

  /** `undefined` if the record holds no secret, so that a stack with none never comes to need a key. */
  static of(record: ResourceRecord): SecretEchoes | undefined {
    if (record.kind !== "custom" && record.kind !== "external") return undefined;
    if (found.has(record)) return found.get(record);
    const hasSecret =
      containsSecret(record.inputs) || containsSecret(record.outputs) || containsSecret(record.private ?? null);
    if (hasSecret) found.set(record, new SecretEchoes(record));
    return found.get(record);
  }

  areIn(text: string): boolean {
    return this.#secrets.occurIn(text, (match) => this.#isChance(match, text));
  }

  /** Hiding an ID costs more, so a part of it that is also a plain output, such as a region, does not count. */
  areInId(id: string): boolean {
    return this.#secrets.occurIn(
      id,
      (match) => this.#isChance(match, id) || (match !== id && this.#plainOutputs.has(match)),
    );
  }

  redact(message: string): string {
    return this.#secrets.redact(message);
  }

  #isChance(match: string, text: string): boolean {
    return (match.length < MIN_EMBEDDED_LENGTH && match !== text) || this.#given.includes(match);
  }
}

/** The IDs that hold a secret. Other records repeat them, in inputs and in references. */
export class SecretIds {
  readonly #ids = new Set<string>();

  constructor(records: Iterable<ResourceRecord> = []) {
    for (const record of records) this.learn(record);
  }

  get isEmpty(): boolean {
    return this.#ids.size === 0;
  }

  /** Gives the record's echoes, which it had to find anyway. */
  learn(record: ResourceRecord): SecretEchoes | undefined {
    const echoes = SecretEchoes.of(record);
    for (const id of [record.id, record.importId]) if (id !== undefined && echoes?.areInId(id)) this.#ids.add(id);
    return echoes;
  }

  has(text: string | undefined): boolean {
    return text !== undefined && this.#ids.size > 0 && this.#ids.has(text);
  }

  /** Says which unmarked texts of a record's values have to be hidden; `undefined` if none can. */
  hiddenIn(echoes: SecretEchoes | undefined): ((text: string) => boolean) | undefined {
    if (!echoes && this.isEmpty) return undefined;
    return (text) => this.has(text) || (echoes?.areIn(text) ?? false);
  }
}

function collectTexts(value: Value, plain: string[], secret: string[]): void {
  if (isSecret(value)) collectTexts(value.value, secret, secret);
  else if (typeof value === "string") plain.push(value);
  else if (isList(value) || isMap(value)) for (const item of Object.values(value)) collectTexts(item, plain, secret);
}
