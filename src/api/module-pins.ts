import { type Lock, readLock, updateLock } from "../project/lock-file.ts";
import type { GitHost } from "../runtimes/yaml/load/git.ts";
import type { ProjectContext } from "./context.ts";

/** Lets YAML modules come from git, at the commits that the project's lock file pins. New ones are added to it. */
export function gitHost({ project: { directory }, environment, home, signal }: ProjectContext): GitHost {
  let lock: Promise<Lock> | undefined;
  const pinned = async (): Promise<Lock["modules"]> => {
    lock ??= readLock(directory);
    return (await lock).modules;
  };
  const pins: GitHost["pins"] = {
    get: async (key) => (await pinned()).get(key),
    async set(key, pin) {
      (await pinned()).set(key, pin);
      await updateLock(directory, ({ modules }) => void modules.set(key, pin));
    },
  };
  return { environment, home, signal, pins };
}
