import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { codeOf } from "../model/diagnostic.ts";

/** A child that, with everything it starts, cannot outlive this process. */
export interface OwnedProcess {
  readonly child: ChildProcess;
  /** Resolves when the child has exited; its pipes may still hold output. `error` is set if it could not start. */
  readonly exited: Promise<Exit>;
  /** Sends its whole group SIGTERM, then SIGKILL after `graceMs`, and waits for the child. */
  stop(graceMs?: number): Promise<Exit>;
}

export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly error?: Error;
}

/** Completes "it ...", for a process that did start. */
export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}

export interface OwnedProcessOptions extends Omit<SpawnOptions, "detached" | "signal"> {
  /** Let what the child started in the background live on once the child has exited by itself. */
  readonly keepDaemons?: boolean;
}

/**
 * Starts a child in a process group of its own. That keeps the terminal's Ctrl-C from it, so that running steps can
 * finish, and lets one signal reach all its descendants.
 */
export function spawnOwned(command: string, args: readonly string[], options: OwnedProcessOptions = {}): OwnedProcess {
  return takeOwnership(spawn(command, args, { ...options, detached: true }), options);
}

/** For a child that leads a process group of its own, and has not exited. */
export function takeOwnership(child: ChildProcess, options: OwnedProcessOptions = {}): OwnedProcess {
  const group = child.pid;
  let state: "running" | "stopping" | "over" = "running";
  const signalGroup = (signal: NodeJS.Signals): void => {
    try {
      if (group !== undefined && state !== "over") process.kill(-group, signal);
    } catch (error) {
      // macOS answers EPERM for a group that holds only zombies.
      if (codeOf(error) !== "ESRCH" && codeOf(error) !== "EPERM") throw error;
    }
  };

  if (group !== undefined) watch(group);
  const exited = new Promise<Exit>((resolve) => {
    child.on("error", (error) => {
      if (group === undefined) resolve({ code: null, signal: null, error });
    });
    child.once("exit", (code, signal) => {
      if (state === "stopping" || !options.keepDaemons) signalGroup("SIGKILL");
      state = "over";
      if (group !== undefined) unwatch(group);
      resolve({ code, signal });
    });
  });

  const stop = (graceMs = 2000): Promise<Exit> => {
    if (state === "running") state = "stopping";
    signalGroup(graceMs > 0 ? "SIGTERM" : "SIGKILL");
    const timer = setTimeout(signalGroup, graceMs, "SIGKILL");
    return exited.finally(() => clearTimeout(timer));
  };
  return { child, exited, stop };
}

// Nothing of ours runs after `kill -9`, so a shell outside our group holds the current list of groups. However this
// process ends, the pipe closes, and the shell kills them.
const WATCHDOG = 'while read -r line; do groups=$line; done; for g in $groups; do kill -s KILL -- "-$g"; done';
const watched = new Set<number>();
let watchdog: ChildProcess | undefined;

function watch(group: number): void {
  if (!watchdog) {
    watchdog = spawn("/bin/sh", ["-c", WATCHDOG], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
    // Without it children are still stopped on every exit but a forced kill, so losing it is no reason to fail.
    watchdog.on("error", () => {});
    watchdog.stdin?.on("error", () => {});
    watchdog.unref();
  }
  watched.add(group);
  watchdog.stdin?.write(`${[...watched].join(" ")}\n`);
}

function unwatch(group: number): void {
  watched.delete(group);
  watchdog?.stdin?.write(`${[...watched].join(" ")}\n`);
  if (watched.size > 0) return;
  watchdog?.stdin?.end();
  watchdog = undefined;
}
