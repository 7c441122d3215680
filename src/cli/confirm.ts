import { PlinthError } from "../model/diagnostic.ts";
import type { Session } from "./session.ts";

/** Stops before anything is done, if a confirmation will be needed and cannot be asked for. */
export function requireConfirmable(session: Session, flags: { readonly yes?: boolean; readonly json?: boolean }): void {
  // With the output redirected, the user would approve what they have not seen.
  if (flags.yes || (session.interactive && session.out.stream.isTTY && !flags.json)) return;
  throw new PlinthError(
    `confirmation is needed, and cannot be asked for ${flags.json ? "with --json" : "without a terminal"}`,
    {
      hint: "Nothing was changed. To go ahead without being asked, add --yes.",
    },
  );
}

/** Asks until the answer is clear. No answer is a no. */
export async function confirm(session: Session, question: string, showDetails?: () => void): Promise<boolean> {
  const text = `${question} [${showDetails ? "yes/no/details" : "yes/no"}]`;
  for (;;) {
    const answer = ((await session.ask({ text })) ?? "").trim().toLowerCase();
    if ("no".startsWith(answer)) return false;
    if ("yes".startsWith(answer)) return true;
    if ("details".startsWith(answer)) showDetails?.();
  }
}

export const declined = (): PlinthError => new PlinthError("not confirmed, so nothing was changed");
