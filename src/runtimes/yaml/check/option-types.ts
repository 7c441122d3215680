import type { TypeSchema } from "../../../model/schema.ts";
import { ANY } from "../conform.ts";

const TEXT = { kind: "string" } as const;
const FLAG = { kind: "boolean" } as const;
const TEXTS = { kind: "list", items: TEXT } as const;
const RESOURCE = { kind: "resource" } as const;
const DURATION = { type: TEXT };

/** Options that are not listed take several forms. */
export const OPTION_TYPES: ReadonlyMap<string, TypeSchema> = new Map<string, TypeSchema>([
  ["protect", FLAG],
  ["retainOnDelete", FLAG],
  ["deleteBeforeReplace", FLAG],
  ["ignoreChanges", TEXTS],
  ["replaceOnChanges", TEXTS],
  ["hideDiffs", TEXTS],
  ["additionalSecretOutputs", TEXTS],
  ["parent", RESOURCE],
  ["deletedWith", RESOURCE],
  ["import", TEXT],
  ["aliases", { kind: "list", items: ANY }],
  ["customTimeouts", { kind: "object", properties: { create: DURATION, update: DURATION, delete: DURATION } }],
]);
