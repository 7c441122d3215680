import { type ParseArgsConfig, parseArgs } from "node:util";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import type { Call } from "./arguments.ts";
import type { ShimSession } from "./session.ts";

/** What one of the stand-in's own commands is given. */
export interface Invocation {
  readonly session: ShimSession;
  readonly call: Call;
  /** What follows the command's words. */
  readonly args: readonly string[];
  /** Runs Plinth's command of the same name. */
  readonly forward: () => Promise<void>;
}

export const SWITCH = { type: "boolean" } as const;
export const TEXT = { type: "string" } as const;

type Parsed<Options extends ParseArgsConfig["options"]> = ReturnType<
  typeof parseArgs<{ options: Options; allowPositionals: true; tokens: true }>
>;

export function parseFlags<const Options extends ParseArgsConfig["options"]>(
  args: readonly string[],
  options: Options,
): Parsed<Options> {
  try {
    return parseArgs({ args: [...args], options, allowPositionals: true, tokens: true });
  } catch (error) {
    throw new PlinthError(
      messageOf(error)
        .replace(/\.\s.*/s, "")
        .replace(/^./, (first) => first.toLowerCase()),
    );
  }
}
