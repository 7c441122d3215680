// Pulumi's SDKs tell kinds of failure apart by these texts.
import type { Diagnostic } from "../../model/diagnostic.ts";
import type { EngineEvent } from "../../model/events.ts";
import type { Display } from "../display/display.ts";
import { printable } from "../display/text.ts";
import type { Channel } from "../terminal.ts";
import type { EventLog } from "./event-log.ts";

const WORDINGS: { readonly [Code in NonNullable<Diagnostic["code"]>]?: (message: string) => string } = {
  "stack-not-found": (message) => `no stack named '${message.split(" ").at(-1)}' found`,
  "stack-exists": (message) => message.replace("exists already", "already exists"),
  "stack-locked": (message) => message.replace("is locked by", "is currently locked by"),
};

export function inPulumisWords(diagnostic: Diagnostic): Diagnostic {
  const { code, message } = diagnostic;
  const crash = message.replace(/^the program failed: /, "the program failed with an unhandled exception: ");
  return { ...diagnostic, message: (code && WORDINGS[code]?.(message)) ?? crash };
}

/** Plinth's display, with the event log beside it, and a last line on standard error if a run fails. */
export class PulumiDisplay implements Display {
  readonly #inner: Display;
  readonly #err: Channel;
  readonly #log: EventLog | undefined;
  #failure: string | undefined;

  constructor(inner: Display, err: Channel, log: EventLog | undefined) {
    this.#inner = inner;
    this.#err = err;
    this.#log = log;
  }

  event(event: EngineEvent): void {
    this.#log?.write(event);
    this.#inner.event(event.type === "diagnostic" ? { ...event, diagnostic: inPulumisWords(event.diagnostic) } : event);
    if (event.type !== "run-finished" || event.summary.status === "succeeded") return;
    const { preview, operation, status } = event.summary;
    this.#failure = `${preview ? "preview" : operation} ${status === "failed" ? "failed" : "canceled"}`;
  }

  notice(diagnostic: Diagnostic): void {
    if (diagnostic.severity === "error") this.#failure ??= diagnostic.message;
    this.#inner.notice(diagnostic);
  }

  paused<T>(ask: () => Promise<T>): Promise<T> {
    return this.#inner.paused(ask);
  }

  showDetails(): void {
    this.#inner.showDetails();
  }

  close(): void {
    this.#inner.close();
    if (this.#failure) this.#err.lines([printable(`error: ${this.#failure}`)]);
    this.#failure = undefined;
  }
}
