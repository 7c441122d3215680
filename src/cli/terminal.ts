import type { Writable } from "node:stream";
import type { Environment } from "../api/installation.ts";
import { colored, type Paint, type Style, uncolored } from "./display/style.ts";
import type { Window } from "./display/tree-lines.ts";

export type ColorChoice = "auto" | "always" | "never";
export type OutputStream = Writable & { readonly isTTY?: boolean; readonly columns?: number; readonly rows?: number };

/** Standard output or standard error. Writing never fails: a reader that has gone must not stop a deployment. */
export class Channel {
  readonly stream: OutputStream;
  /** Whether the cursor can be moved. */
  readonly redraws: boolean;
  color: ColorChoice = "auto";
  /** Why writing stopped, if it did. */
  failure: Error | undefined;
  readonly #colorByDefault: boolean;

  constructor(stream: OutputStream, environment: Environment) {
    this.stream = stream;
    this.redraws = stream.isTTY === true && environment.TERM !== "dumb";
    this.#colorByDefault = this.redraws && !environment.NO_COLOR;
    stream.on("error", (error) => {
      this.failure ??= error;
    });
  }

  get paint(): Paint {
    return (this.color === "auto" ? this.#colorByDefault : this.color !== "never") ? colored : uncolored;
  }

  /** For text that is written here. */
  style(cwd: string): Style {
    return { paint: this.paint, cwd, columns: this.stream.isTTY ? this.window.columns : undefined };
  }

  get window(): Window {
    return { columns: this.stream.columns || 80, rows: this.stream.rows || 24 };
  }

  write(text: string): void {
    if (!this.failure && text !== "") this.stream.write(text);
  }

  lines(lines: readonly string[]): void {
    if (lines.length > 0) this.write(`${lines.join("\n")}\n`);
  }

  /** Resolves once all that was written has left the process. */
  flush(): Promise<void> {
    return new Promise((resolve) => {
      if (this.failure || this.stream.destroyed) return resolve();
      this.stream.write("", (error) => {
        this.failure ??= error ?? undefined;
        resolve();
      });
    });
  }
}
