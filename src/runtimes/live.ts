import type { LiveProgram } from "../model/monitor.ts";

/**
 * Runs a program whose process may have to outlast its declarations. `whole` runs it to its end, and calls `stayAlive`
 * once it has declared everything. What that gives resolves when the program is no longer needed.
 */
export function runLive(whole: (stayAlive: () => Promise<void>) => Promise<void>): Promise<LiveProgram | undefined> {
  return new Promise((resolve, reject) => {
    const ended: Promise<void> = whole(
      () =>
        new Promise((release) => {
          const end = (): Promise<void> => {
            release();
            return ended;
          };
          resolve({ end });
        }),
    );
    ended.then(() => resolve(undefined), reject);
  });
}
