import { isDeepStrictEqual } from "node:util";
import { PlinthError } from "../model/diagnostic.ts";
import { copyStack } from "../state/migrate.ts";
import { openBackend } from "./backends.ts";
import type { LockOptions } from "./options.ts";
import type { StackStorage } from "./storage.ts";

/** The stack leaves its old backend, so that nobody goes on deploying from a copy that no longer changes. */
export async function migrateStack(storage: StackStorage, url: string, options: LockOptions): Promise<string> {
  const { workspace, state } = storage;
  if (url === "") throw new PlinthError("the URL of the other backend is empty");
  const target = await openBackend(url, workspace.context);
  try {
    await state.write(await storage.writeOptions("stack migrate", options), async (writer) => {
      const store = target.stack(storage.project.name, storage.name);
      // URLs cannot tell: one place has many, and what is printed of them leaves out the endpoint and the schema.
      if (isDeepStrictEqual(await store.lockHolder(), await state.store.lockHolder()))
        throw new PlinthError(`the stack is in ${target.url} already`);
      await copyStack(state.store, store);
      await writer.removeStack();
      await storage.warnOfLocalKey(writer.state.secrets ?? (await storage.configKeySettings()), target);
    });
    return target.url;
  } finally {
    await target.close();
  }
}
