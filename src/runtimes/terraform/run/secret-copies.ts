// Terraform does not mark a provider's copy of a sensitive value, such as the `json` of a policy document, and
// configurations rely on that. The copies are followed beside the marks, so that they are stored encrypted all the same.
import { holdsSecret, MIN_SECRET_LENGTH, readingsOf } from "../../../model/secret-texts.ts";
import { LIFECYCLE_INPUT } from "../../../model/terraform.ts";
import { isMap, isSecret, secretOf, type ValueMap } from "../../../model/value.ts";
import { rewriteMap } from "../../../model/value-walk.ts";
import type { ObjectType } from "../../../protocols/terraform/type.ts";
import { secretPaths } from "../../../protocols/terraform/values/sensitive.ts";
import { mapParts, numberText, partsOf, SENSITIVE, type TfValue, withMarks } from "../values/index.ts";

/** Of more texts than this only whole strings are looked for, so that two large blocks do not cost n × m searches. */
const MAX_SEARCHED = 1000;

/** The sensitive texts that one block receives without their marks, and those that it passes on without them. */
export class SecretCopies {
  readonly passedOn = new Set<string>();
  readonly #received: ReadonlySet<string>;

  constructor(received: ReadonlySet<string>) {
    this.#received = received;
  }

  /** Makes the inputs that hold a copy secret, and notes which of the secrets Terraform would call sensitive. */
  conceal(schema: ObjectType, inputs: ValueMap): ValueMap {
    if (this.#received.size === 0) return inputs;
    const { [LIFECYCLE_INPUT]: lifecycle, ...args } = inputs;
    const concealed = this.concealIn(args);
    if (concealed === args) return inputs;
    return {
      ...concealed,
      [LIFECYCLE_INPUT]: { ...(isMap(lifecycle) && lifecycle), sensitive: secretPaths(schema, args) },
    };
  }

  /** Makes the values that hold a copy secret. It gives the same map if there are none. */
  concealIn(values: ValueMap): ValueMap {
    if (this.#received.size === 0) return values;
    return rewriteMap(values, (part) => {
      if (isSecret(part)) return part;
      if (typeof part === "string") return this.occurIn(part) ? secretOf(part) : undefined;
      const digits = typeof part === "number" || typeof part === "bigint" ? String(part) : "";
      return digits.length >= MIN_SECRET_LENGTH && this.#received.has(digits) ? secretOf(part) : undefined;
    });
  }

  /** The sensitive texts in a config, marked or not. */
  secretsIn(config: TfValue): string[] {
    if (this.#received.size === 0 && (config.deepMarks & SENSITIVE) === 0) return [];
    return [...textsIn(config, true), ...textsIn(config, false).flatMap((text) => this.#receivedIn(text))];
  }

  occurIn(text: string): boolean {
    return this.#receivedIn(text).length > 0;
  }

  /**
   * Records and returns the sensitive texts, from an instance's config or its provider's, that the instance's value
   * repeats without a mark. If one is encoded there, the whole encoded text counts as a copy too.
   */
  learn(config: TfValue, value: TfValue, ofProvider: readonly string[] = []): string[] {
    const given = [...this.secretsIn(config), ...ofProvider];
    if (given.length === 0) return [];
    const copies = textsIn(value, false).flatMap((text) => {
      const held = heldIn(text, given);
      return held.every((secret) => holdsSecret(text, secret)) ? held : [...held, text];
    });
    for (const copy of copies) this.passedOn.add(copy);
    return copies;
  }

  #receivedIn(text: string): string[] {
    if (this.#received.has(text)) return [text];
    return this.#received.size > MAX_SEARCHED ? [] : heldIn(text, [...this.#received]);
  }
}

/** The secrets that a text holds, also where a provider or a function has encoded them. */
function heldIn(text: string, secrets: readonly string[]): string[] {
  const readings = readingsOf(text);
  return secrets.filter((secret) => readings.some((each) => holdsSecret(each, secret)));
}

/** For showing a value: whatever holds one of `copies` is sensitive. */
export function markCopies(value: TfValue, copies: readonly string[]): TfValue {
  if (copies.length === 0) return value;
  if (value.kind !== "set" && partsOf(value).length > 0) return mapParts(value, (part) => markCopies(part, copies));
  const holdsOne = textsIn(value, false).some((text) => heldIn(text, copies).length > 0);
  return holdsOne ? withMarks(value, SENSITIVE) : value;
}

/** The strings and the longer numbers in a value: those that are sensitive, or those that are not. */
function textsIn(value: TfValue, sensitive: boolean, inSensitive = false): string[] {
  const isSensitive = inSensitive || (value.marks & SENSITIVE) !== 0;
  if (value.kind !== "string" && value.kind !== "number")
    return partsOf(value).flatMap((part) => textsIn(part, sensitive, isSensitive));
  if (isSensitive !== sensitive) return [];
  const [text, shortest] = value.kind === "string" ? [value.value, 1] : [numberText(value), MIN_SECRET_LENGTH];
  return text.length >= shortest ? [text] : [];
}
