// Terraform does not mark a provider's copy of a sensitive value, such as the `json` of a policy document, and
// configurations rely on that. The copies are followed beside the marks, so that they are stored encrypted all the same.
import { MIN_SECRET_LENGTH, readingsOf } from "../../../model/secret-texts.ts";
import { LIFECYCLE_INPUT } from "../../../model/terraform.ts";
import { isMap, isSecret, secretOf, type ValueMap } from "../../../model/value.ts";
import { rewriteMap } from "../../../model/value-walk.ts";
import type { ObjectType } from "../../../protocols/terraform/type.ts";
import { secretPaths } from "../../../protocols/terraform/values/sensitive.ts";
import { mapParts, partsOf, SENSITIVE, type TfValue, withMarks } from "../values/index.ts";

/** Of more texts than this only whole strings are looked for, so that two large blocks do not cost n × m searches. */
const MAX_SEARCHED = 1000;

/** The sensitive texts that come to one block without their marks, and those that it passes on so. */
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
      return typeof part === "string" && this.#receivedIn(part).length > 0 ? secretOf(part) : undefined;
    });
  }

  /** The sensitive texts in a config, marked or not. */
  secretsIn(config: TfValue): string[] {
    if (this.#received.size === 0 && (config.deepMarks & SENSITIVE) === 0) return [];
    const all = [...stringsIn(config, true), ...stringsIn(config, false).flatMap((text) => this.#receivedIn(text))];
    return all.filter(({ length }) => length >= MIN_SECRET_LENGTH);
  }

  /**
   * Notes and gives the sensitive texts, of an instance's config or its provider's, that its value repeats without a
   * mark. If one is encoded there, the whole encoded text counts.
   */
  learn(config: TfValue, value: TfValue, ofProvider: readonly string[] = []): string[] {
    const given = [...this.secretsIn(config), ...ofProvider];
    if (given.length === 0) return [];
    const copies = stringsIn(value, false).flatMap((text) => {
      const [, decoded] = readingsOf(text);
      const verbatim = given.filter((secret) => text.includes(secret));
      const encoded = given.filter((secret) => decoded?.includes(secret) && !verbatim.includes(secret));
      return encoded.length > 0 ? [...verbatim, ...encoded, text] : verbatim;
    });
    for (const copy of copies) this.passedOn.add(copy);
    return copies;
  }

  #receivedIn(text: string): string[] {
    if (this.#received.has(text)) return [text];
    if (this.#received.size > MAX_SEARCHED) return [];
    // A function keeps a mark, but a copy has none to keep.
    const readings = readingsOf(text);
    return [...this.#received].filter((secret) => readings.some((each) => each.includes(secret)));
  }
}

/** For showing a value: whatever holds one of `copies` is sensitive. */
export function markCopies(value: TfValue, copies: readonly string[]): TfValue {
  if (copies.length === 0) return value;
  if (value.kind !== "string" && value.kind !== "set") return mapParts(value, (part) => markCopies(part, copies));
  const holdsOne = stringsIn(value, false)
    .flatMap(readingsOf)
    .some((text) => copies.some((copy) => text.includes(copy)));
  return holdsOne ? withMarks(value, SENSITIVE) : value;
}

/** Those that are sensitive, or those that are not. */
function stringsIn(value: TfValue, sensitive: boolean, inSensitive = false): string[] {
  const isSensitive = inSensitive || (value.marks & SENSITIVE) !== 0;
  if (value.kind === "string") return isSensitive === sensitive ? [value.value] : [];
  return partsOf(value).flatMap((part) => stringsIn(part, sensitive, isSensitive));
}
