import { PlinthError } from "../model/diagnostic.ts";

const MAX_NAME_LENGTH = 100;
export const NAME_RULE = `Use up to ${MAX_NAME_LENGTH} letters, digits, hyphens, underscores and periods.`;

/** What Pulumi calls the owner of stacks that no service holds. */
export const ORGANIZATION = "organization";

/** Names of projects and stacks go into URNs and file names. */
export function isValidName(name: string): boolean {
  return typeof name === "string" && name.length <= MAX_NAME_LENGTH && /^[\w.-]+$/.test(name) && !/^\.+$/.test(name);
}

export interface StackAddress {
  readonly project: string;
  readonly stack: string;
}

/** Reads STACK, PROJECT/STACK or ORGANIZATION/PROJECT/STACK. A backend has one organization, whatever it is called. */
export function parseStackAddress(text: string, currentProject: string): StackAddress {
  const parts = text.split("/");
  if (parts.length > 3 || !parts.every(isValidName))
    throw new PlinthError(`${JSON.stringify(text)} is not a stack name`, { hint: NAME_RULE });
  const [stack = "", project = currentProject] = parts.reverse();
  return { stack, project: parts.length === 2 && project === ORGANIZATION ? currentProject : project };
}

/** The plain name of one of this project's stacks. */
export function ownStackName(text: string, project: string): string {
  const address = parseStackAddress(text, project);
  if (address.project === project) return address.stack;
  throw new PlinthError(`${JSON.stringify(text)} names the project "${address.project}", but this is "${project}"`);
}

/** The nearest thing to a folder's name that can be a project's. */
export function nameForFolder(folder: string): string {
  const unaccented = folder.normalize("NFKD").replace(/\p{Mark}/gu, "");
  const plain = unaccented.replace(/[^\w.-]+/g, "-").replace(/^[-.]+|-+$/g, "");
  return plain.slice(0, MAX_NAME_LENGTH) || "project";
}
