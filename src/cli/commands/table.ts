import type { Command } from "commander";
import type { Session } from "../session.ts";

export interface CommandEntry {
  readonly name: string;
  readonly aliases?: readonly string[];
  readonly group: "Deploy" | "Stacks and state" | "Packages" | "Other";
  /** In lower case, with no full stop. */
  readonly summary: string;
  /** Called only if the command is named on the command line. */
  readonly load: () => Promise<{ define(command: Command, session: Session): void }>;
}

// biome-ignore format: one command a line
export const COMMANDS: readonly CommandEntry[] = [
  { name: "new", group: "Deploy", summary: "start a project in this folder", load: () => import("./new.ts") },
  { name: "validate", group: "Deploy", summary: "check a Terraform configuration or a YAML program", load: () => import("./validate.ts") },
  { name: "preview", aliases: ["pre"], group: "Deploy", summary: "show what `up` would change", load: () => import("./preview.ts") },
  { name: "up", aliases: ["update"], group: "Deploy", summary: "make the resources match the program", load: () => import("./up.ts") },
  { name: "refresh", group: "Deploy", summary: "read the resources, and record what has drifted", load: () => import("./refresh.ts") },
  { name: "destroy", aliases: ["down"], group: "Deploy", summary: "delete the stack's resources", load: () => import("./destroy.ts") },
  { name: "import", group: "Deploy", summary: "adopt a resource that exists, and print its code", load: () => import("./import.ts") },
  { name: "explain", group: "Deploy", summary: "show where a resource's provider and options come from", load: () => import("./explain.ts") },
  { name: "console", group: "Deploy", summary: "evaluate expressions in a Terraform configuration", load: () => import("./console.ts") },
  { name: "config", group: "Stacks and state", summary: "read and set the stack's config", load: () => import("./config.ts") },
  { name: "stack", group: "Stacks and state", summary: "manage stacks, and read their outputs and history", load: () => import("./stack.ts") },
  { name: "state", group: "Stacks and state", summary: "edit the state, and no resource", load: () => import("./state.ts") },
  { name: "cancel", group: "Stacks and state", summary: "break the stack's lock", load: () => import("./cancel.ts") },
  { name: "package", group: "Packages", summary: "make a package of your own usable from Pulumi", load: () => import("./package.ts") },
  { name: "add", group: "Packages", summary: "add a package to the project, with typed bindings", load: () => import("./add.ts") },
  { name: "install", group: "Packages", summary: "install the project's packages, as plinth.lock pins them", load: () => import("./install.ts") },
  { name: "plugin", group: "Packages", summary: "list the providers and plugins on this machine", load: () => import("./plugin.ts") },
  { name: "shim", group: "Other", summary: "write a `pulumi` command that runs Plinth", load: () => import("./shim.ts") },
  { name: "completion", group: "Other", summary: "print a completion script for bash, zsh or fish", load: () => import("./completion.ts") },
  { name: "about", group: "Other", summary: "print versions, and the project's packages", load: () => import("./about.ts") },
  { name: "version", group: "Other", summary: "print Plinth's version", load: () => import("./version.ts") },
];
