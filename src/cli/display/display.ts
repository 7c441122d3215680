import type { Diagnostic } from "../../model/diagnostic.ts";
import type { EngineEvent } from "../../model/events.ts";

/** Shows the runs of one command: a preview, an update, or one and then the other. */
export interface Display {
  event(event: EngineEvent): void;
  /** Something to say at once that is no part of a run. */
  notice(diagnostic: Diagnostic): void;
  /** Keeps off the screen while the user is asked something. */
  paused<T>(ask: () => Promise<T>): Promise<T>;
  /** Prints the last run in full. */
  showDetails(): void;
  /** Nothing more will come. */
  close(): void;
}

export interface DisplayOptions {
  readonly cwd: string;
  readonly diff?: boolean;
  readonly showSames?: boolean;
  readonly showSecrets?: boolean;
  readonly suppressOutputs?: boolean;
  /** Show debug messages too. */
  readonly debug?: boolean;
}
