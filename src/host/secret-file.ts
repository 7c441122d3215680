// Hands a secret to a program that reads it only from a file, and leaves no copy behind even after `kill -9`.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { closeSync, openSync, readdirSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { codeOf } from "../model/diagnostic.ts";

/** Only this user can read it. */
export interface SecretFile {
  readonly path: string;
  remove(): void;
}

export interface SecretFileOptions {
  /** The reader writes beside the file, so it needs a place in a folder. */
  readonly named?: boolean;
}

/** On Linux the file has no name, and ends with this process. Elsewhere a watchdog, or else the next run, removes it. */
export function writeSecretFile(content: string | Uint8Array, { named }: SecretFileOptions = {}): SecretFile {
  const descriptors = named ? undefined : descriptorFolder();
  const path = resolve(tmpdir(), `${prefix()}${process.pid}-${randomBytes(8).toString("hex")}`);
  const file = descriptors ? createUnlinked(path, descriptors) : createWatched(path);
  try {
    writeFileSync(file.path, content, { mode: 0o600, flag: descriptors ? "w" : "wx" });
    return file;
  } catch (error) {
    file.remove();
    throw error;
  }
}

const prefix = (): string => `plinth-secret-${hostname()}-`;

/** Where the user's other processes can open this one's files. Root owns it if Node was given capabilities. */
function descriptorFolder(): string | undefined {
  try {
    const folder = `/proc/${readlinkSync("/proc/self")}/fd`;
    return statSync(folder).uid === process.geteuid?.() ? folder : undefined;
  } catch {
    return undefined;
  }
}

function createUnlinked(path: string, descriptors: string): SecretFile {
  const descriptor = openSync(path, "wx", 0o600);
  rmSync(path);
  return { path: join(descriptors, String(descriptor)), remove: () => closeSync(descriptor) };
}

/** However this process ends, the pipe closes, and the shell removes the file. */
function createWatched(path: string): SecretFile {
  removeAbandoned();
  const watchdog = spawn("/bin/sh", ["-c", 'read -r _; command -p rm -f -- "$1"', "sh", path], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without it the file is still removed on every exit but a forced kill, so losing it is no reason to fail.
  watchdog.on("error", () => {}).unref();
  return {
    path,
    remove() {
      rmSync(path, { force: true });
      watchdog.stdin.destroy();
    },
  };
}

/** A power failure takes the watchdog too. */
function removeAbandoned(): void {
  for (const name of readdirSync(tmpdir()).filter((each) => each.startsWith(prefix()))) {
    const path = join(tmpdir(), name);
    const isOurs = statSync(path, { throwIfNoEntry: false })?.uid === process.geteuid?.();
    if (isOurs && !isRunning(Number.parseInt(name.slice(prefix().length), 10))) rmSync(path, { force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}
