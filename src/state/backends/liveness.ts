import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { codeOf } from "../../model/diagnostic.ts";
import type { LockHolder } from "./backend.ts";

/** A lock's holder, with what tells it from another process of the same ID, where the system says. */
export interface Claim extends LockHolder {
  readonly started?: string;
  /** Containers and cloned machines can share a host name and not their processes. */
  readonly processSpace?: string;
}

export function claimFor(holder: LockHolder): Claim {
  return { ...holder, started: processStatus(holder.pid)?.started, processSpace: processSpace() };
}

/** Whether the holder was a process that this one could see, and is no more. */
export function hasEnded(claim: Claim, sameFileSystem: boolean): boolean {
  if (claim.host !== hostname()) return false;
  const [theirs, ours] = [claim.processSpace?.split(" "), processSpace()?.split(" ")];
  // On one disk, another boot is an earlier one. Over a network, it may be another machine.
  if (theirs?.[0] !== ours?.[0]) return sameFileSystem;
  if (theirs?.[1] !== ours?.[1] || (!ours && !sameFileSystem)) return false;
  try {
    process.kill(claim.pid, 0);
  } catch (error) {
    if (codeOf(error) === "ESRCH") return true;
  }
  const status = processStatus(claim.pid);
  return status !== undefined && (status.zombie || status.started !== claim.started);
}

/** Linux only: this boot, and this process's PID namespace. */
function processSpace(): string | undefined {
  try {
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return undefined;
  }
}

/** Linux only. */
function processStatus(pid: number): { zombie: boolean; started: string | undefined } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The command name, in brackets, may hold anything. After it come fields 3 (state) to 22 (start time) and more.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { zombie: fields[0] === "Z", started: fields[19] };
  } catch {
    return undefined;
  }
}
