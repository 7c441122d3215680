export function formatBytes(bytes: number): string {
  if (bytes < 1e3) return `${bytes} bytes`;
  if (bytes < 1e6) return `${Math.round(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

const QUIET_MS = 2000;

/** An `onProgress` that says one line at the start and one every few seconds, which suits logs and terminals alike. */
export function progressLines(
  what: string,
  say: (line: string) => void,
  now: () => number = Date.now,
): (received: number, total: number | undefined) => void {
  let spokeAt: number | undefined;
  return (received, total) => {
    if (spokeAt !== undefined && now() - spokeAt < QUIET_MS) return;
    const size = total === undefined ? "" : ` (${formatBytes(total)})`;
    const share = total === undefined ? formatBytes(received) : `${Math.floor((100 * received) / total)}%`;
    say(`downloading ${what}${size}${spokeAt === undefined ? "" : `: ${share}`}`);
    spokeAt = now();
  };
}
