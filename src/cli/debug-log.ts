import { mkdirSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { type Environment, plinthHome, plinthVersion } from "../api/installation.ts";
import type { Diagnostic } from "../model/diagnostic.ts";
import type { EngineEvent } from "../model/events.ts";
import { formatPath } from "../model/property-path.ts";
import { diagnosticLines } from "./display/diagnostics.ts";
import { uncolored } from "./display/style.ts";
import { printableLines } from "./display/text.ts";

/** A file to attach to a bug report. It names resources and properties, and never holds their values. */
export class DebugLog {
  readonly path: string;
  readonly #file: number;

  constructor(environment: Environment, command: string) {
    const folder = join(plinthHome(environment), "logs");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.path = join(folder, `${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}-${process.pid}.log`);
    this.#file = openSync(this.path, "a", 0o600);
    this.write(`plinth ${plinthVersion()}, Node ${process.version}, ${process.platform} ${process.arch}\n${command}`);
  }

  /** Synchronous, so that a kill loses no line. */
  write(text: string): void {
    const time = new Date().toISOString();
    try {
      writeSync(this.#file, `${time} ${printableLines(text).join("\n    ")}\n`);
    } catch {
      // A full disk is for the state to report; it must not fail a step through its log line.
    }
  }

  diagnostic(diagnostic: Diagnostic): void {
    this.write(diagnosticLines(diagnostic, { paint: uncolored, cwd: "/" }).join("\n"));
  }

  /** A run that shows secrets may have them in any message, so `withTexts` is then false. */
  event(event: EngineEvent, withTexts: boolean): void {
    if (event.type === "diagnostic") {
      const { severity, urn, source } = event.diagnostic;
      this.diagnostic(withTexts ? event.diagnostic : { severity, urn, source, message: "(text left out)" });
    } else if (event.type === "step-status") {
      if (withTexts) this.write(`${event.type} ${event.urn} ${event.message}`);
    } else if (event.type === "run-started") {
      this.write(JSON.stringify(event));
    } else if (event.type === "run-finished") {
      const { status, counts, durationMs } = event.summary;
      this.write(`${event.type} ${JSON.stringify({ status, counts, durationMs })}`);
    } else {
      const { step, op, urn, provider, changes } = event.step;
      const changed = changes.map(({ path }) => formatPath(withTexts ? path : path.slice(0, 1)));
      this.write(`${event.type} ${JSON.stringify({ step, op, urn, provider, changed })}`);
    }
  }
}
