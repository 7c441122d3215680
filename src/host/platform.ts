import { PlinthError } from "../model/diagnostic.ts";

/** Process groups, Unix sockets and the syncing of folders are used throughout. */
export function requireSupportedPlatform(): void {
  if (process.platform === "win32") throw new PlinthError("Windows is not supported: use WSL");
}
