import { PlinthError } from "./diagnostic.ts";
import type { Autonaming } from "./provider.ts";

/** The name for a new object whose `property` the program has left out. */
export function proposedName({ mode, name }: Autonaming, property: string): string {
  if (mode !== "disable") return name;
  throw new PlinthError(`\`${property}\` is required, because \`pulumi:autonaming\` disables generated names`);
}
