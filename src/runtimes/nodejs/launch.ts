// How to start Node on a project that uses Pulumi's SDK.
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { PlinthError } from "../../model/diagnostic.ts";
import { folderHolding, type HostedProject, readOptions } from "../hosting/project.ts";

const LOCK_FILES = { yarn: "yarn.lock", pnpm: "pnpm-lock.yaml", bun: "bun.lock" } as const;

const NODE_OPTIONS = {
  typescript: "boolean",
  tsconfig: "string",
  nodeargs: "string",
  packagemanager: ["auto", "npm", "yarn", "pnpm", "bun"],
  // It only says which dependencies to install.
  production: "boolean",
} as const;

/** What the child needs in order to load the user's code. */
export interface LoadSettings {
  /** A file or a folder, absolute. */
  readonly path: string;
  readonly typescript: boolean;
  readonly tsconfig?: string;
}

export interface NodeLaunch {
  /** Node's own arguments. */
  readonly nodeArgs: readonly string[];
  readonly load: LoadSettings;
  /** The path of one of the modules of the SDK that the project has installed, such as `cmd/run`. */
  sdkModule(name: string): string;
}

export function nodeLaunch(project: HostedProject, directory: string, entry = "."): NodeLaunch {
  const { typescript = true, tsconfig, nodeargs = "", packagemanager = "auto" } = readOptions(project, NODE_OPTIONS);
  const sdkModule = (name: string): string => {
    try {
      return createRequire(join(directory, "index.js")).resolve(`@pulumi/pulumi/${name}`);
    } catch {
      const detected = Object.entries(LOCK_FILES).find(([, file]) => folderHolding(file, directory))?.[0] ?? "npm";
      const manager = packagemanager === "auto" ? detected : packagemanager;
      throw new PlinthError(`@pulumi/pulumi is not installed in ${directory}`, {
        hint: `To install it, run: ${manager} install\nIf package.json does not list it yet: ${manager} add @pulumi/pulumi`,
      });
    }
  };
  const load = { path: join(directory, entry), typescript, tsconfig: tsconfig && resolve(directory, tsconfig) };
  return { nodeArgs: splitWords(nodeargs), load, sdkModule };
}

/** At spaces outside quotes. */
function splitWords(text: string): string[] {
  const words = text.match(/(?:[^\s"']|"[^"]*"|'[^']*'|["'])+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}
