import type { Diagnostic } from "../../model/diagnostic.ts";
import type { EngineEvent } from "../../model/events.ts";
import type { Channel } from "../terminal.ts";
import { diagnosticLines } from "./diagnostics.ts";
import type { Display, DisplayOptions } from "./display.ts";
import { jsonText } from "./json-text.ts";
import { PulumiShapes } from "./pulumi-shapes.ts";

export interface JsonDisplayOptions extends DisplayOptions {
  /** One document at the end, for a command that only previews. Otherwise each event is a line. */
  readonly digest: boolean;
}

/** The display for scripts. Standard output holds only the JSON; errors and warnings also go to standard error. */
export class JsonDisplay implements Display {
  readonly #out: Channel;
  readonly #err: Channel;
  readonly #options: JsonDisplayOptions;
  readonly #shapes: PulumiShapes;
  /** A preview's events are written only if no update follows, so that a script finds one summary. */
  #preview: EngineEvent[] | undefined;
  #sequence = 0;

  constructor(out: Channel, err: Channel, options: JsonDisplayOptions) {
    this.#out = out;
    this.#err = err;
    this.#options = options;
    this.#shapes = new PulumiShapes({ ...options, paint: out.paint });
    if (options.digest) this.#preview = [];
  }

  event(event: EngineEvent): void {
    if (event.type === "diagnostic") {
      const { severity } = event.diagnostic;
      if (severity === "debug" && !this.#options.debug) return;
      if (severity === "error" || severity === "warning") this.notice(event.diagnostic);
    }
    if (event.type === "run-started" && !this.#options.digest) this.#preview = event.preview ? [] : undefined;
    if (this.#preview) this.#preview.push(event);
    else this.#write(event);
  }

  notice(diagnostic: Diagnostic): void {
    this.#err.lines(diagnosticLines(diagnostic, this.#err.style(this.#options.cwd)));
  }

  paused<T>(ask: () => Promise<T>): Promise<T> {
    return ask();
  }

  /** The JSON already has every detail. */
  showDetails(): void {}

  close(): void {
    const events = this.#preview ?? [];
    this.#preview = undefined;
    if (this.#options.digest) this.#out.lines([jsonText(this.#shapes.digest(events, this.#options))]);
    else for (const event of events) this.#write(event);
  }

  #write(event: EngineEvent): void {
    const timestamp = Math.floor(Date.now() / 1000);
    const shapes = this.#shapes.events(event);
    this.#out.lines(shapes.map((shape) => jsonText({ sequence: this.#sequence++, timestamp, ...shape }, 0)));
  }
}
