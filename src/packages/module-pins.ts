import type { GitHost } from "../host/git.ts";
import type { ProjectContext } from "../project/context.ts";
import { type LockedModule, readLock, updateLock } from "../project/lock-file.ts";

/** Lets YAML modules come from git, at the commits that the project's lock file pins. New ones are added to it. */
export function gitHost({ project: { directory }, environment, home, signal }: ProjectContext): GitHost {
  let reading: Promise<Map<string, LockedModule>> | undefined;
  const pinned = (): Promise<Map<string, LockedModule>> => {
    reading ??= readLock(directory).then(({ modules }) => modules);
    return reading;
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

/** Makes the lock pin exactly the modules that `load` asks for: as before, or with `upgrade` at their newest allowed versions. */
export async function repinModules(
  context: ProjectContext,
  upgrade: boolean,
  load: (host: GitHost) => Promise<void>,
): Promise<void> {
  const { directory } = context.project;
  const { modules: before } = await readLock(directory);
  const used = new Map<string, LockedModule>();
  const pins: GitHost["pins"] = {
    async get(key) {
      const kept = upgrade ? undefined : before.get(key);
      if (kept) used.set(key, kept);
      return used.get(key);
    },
    set: async (key, pin) => void used.set(key, pin),
  };
  await load({ ...gitHost(context), pins });
  await updateLock(directory, ({ modules }) => {
    modules.clear();
    for (const [key, pin] of used) modules.set(key, pin);
  });
  for (const [key, { ref, commit }] of used) {
    const earlier = before.get(key);
    const was = earlier && earlier.commit !== commit ? `, was ${earlier.ref} (${earlier.commit.slice(0, 8)})` : "";
    context.notify({ severity: "info", message: `module ${key}: ${ref} (${commit.slice(0, 8)})${was}` });
  }
}
