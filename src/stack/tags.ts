import { PlinthError } from "../model/diagnostic.ts";
import { own } from "../model/value.ts";
import type { LockOptions } from "./options.ts";
import type { StackStorage } from "./storage.ts";

// Pulumi's limits.
const TAG_NAME = /^[\w.:-]{1,40}$/;
const MAX_VALUE_LENGTH = 256;

export async function setTag(
  storage: StackStorage,
  name: string,
  value: string | undefined,
  options: LockOptions,
): Promise<void> {
  if (!TAG_NAME.test(name)) {
    const hint = "Use up to 40 letters, digits, hyphens, underscores, periods and colons.";
    throw new PlinthError(`${JSON.stringify(name)} is not a tag's name`, { hint });
  }
  if (value !== undefined && (typeof value !== "string" || value.length > MAX_VALUE_LENGTH))
    throw new PlinthError(`a tag's value must be text of up to ${MAX_VALUE_LENGTH} characters`);
  await storage.write("stack tag", options, async (writer) => {
    const { records, tags = {} } = writer.state;
    if (own(tags, name) === value) return;
    const others = Object.entries(tags).filter(([other]) => other !== name);
    const entries = value === undefined ? others : [...others, [name, value]];
    writer.annotate({ tags: entries.length > 0 ? Object.fromEntries(entries) : undefined });
    await writer.commit(records, { kind: "edit", result: "succeeded", message: "stack tag" });
  });
}
