// Terraform does not mark a provider's copy of a sensitive value, such as the `json` of a policy document, and
// configurations rely on that. The copies are followed beside the marks, so that they are stored encrypted all the same.
import { LIFECYCLE_INPUT } from "../../../model/terraform.ts";
import { isMap, isSecret, secretOf, type ValueMap } from "../../../model/value.ts";
import { rewriteMap } from "../../../model/value-walk.ts";
import type { ObjectType } from "../../../protocols/terraform/type.ts";
import { secretPaths } from "../../../protocols/terraform/values/sensitive.ts";
import { mapParts, partsOf, SENSITIVE, type TfValue, withMarks } from "../values/index.ts";

/** Shorter texts turn up by chance. */
const SHORTEST = 4;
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
    let found = false;
    const concealed = rewriteMap(args, (part) => {
      if (isSecret(part)) return part;
      if (typeof part !== "string" || this.#receivedIn(part).length === 0) return undefined;
      found = true;
      return secretOf(part);
    });
    const notes = { ...(isMap(lifecycle) && lifecycle), sensitive: secretPaths(schema, args) };
    return found ? { ...concealed, [LIFECYCLE_INPUT]: notes } : inputs;
  }

  /** Notes and gives the sensitive texts of an instance's config that its value repeats without a mark. */
  learn(config: TfValue, value: TfValue): string[] {
    if (this.#received.size === 0 && (config.deepMarks & SENSITIVE) === 0) return [];
    const given = [...stringsIn(config, true), ...stringsIn(config, false).flatMap((text) => this.#receivedIn(text))];
    const unmarked = stringsIn(value, false);
    const copies = given.filter(
      (secret) => secret.length >= SHORTEST && unmarked.some((text) => text.includes(secret)),
    );
    for (const copy of copies) this.passedOn.add(copy);
    return copies;
  }

  #receivedIn(text: string): string[] {
    if (this.#received.has(text)) return [text];
    return this.#received.size > MAX_SEARCHED ? [] : [...this.#received].filter((secret) => text.includes(secret));
  }
}

/** For showing a value: whatever holds one of `copies` is sensitive. */
export function markCopies(value: TfValue, copies: readonly string[]): TfValue {
  if (copies.length === 0) return value;
  if (value.kind !== "string" && value.kind !== "set") return mapParts(value, (part) => markCopies(part, copies));
  const holdsOne = stringsIn(value, false).some((text) => copies.some((copy) => text.includes(copy)));
  return holdsOne ? withMarks(value, SENSITIVE) : value;
}

/** Those that are sensitive, or those that are not. */
function stringsIn(value: TfValue, sensitive: boolean, inSensitive = false): string[] {
  const isSensitive = inSensitive || (value.marks & SENSITIVE) !== 0;
  if (value.kind === "string") return isSensitive === sensitive ? [value.value] : [];
  return partsOf(value).flatMap((part) => stringsIn(part, sensitive, isSensitive));
}
