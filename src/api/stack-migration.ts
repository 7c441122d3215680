import { isDeepStrictEqual } from "node:util";
import { PlinthError } from "../model/diagnostic.ts";
import { copyStack } from "../state/migrate.ts";
import { openBackend } from "./backends.ts";
import type { LockOptions } from "./options.ts";
import type { StackSite } from "./stack-site.ts";

/** The stack leaves its old backend, so that nobody goes on deploying from a copy that no longer changes. */
export async function migrateStack(site: StackSite, url: string, options: LockOptions): Promise<string> {
  const { workspace, state } = site;
  if (url === "") throw new PlinthError("the URL of the other backend is empty");
  const target = await openBackend(url, workspace.context);
  try {
    await state.write(await site.writeOptions("stack migrate", options), async (writer) => {
      const store = target.stack(site.project.name, site.name);
      // URLs cannot tell: one place has many, and what is printed of them leaves out the endpoint and the schema.
      if (isDeepStrictEqual(await store.lockHolder(), await state.store.lockHolder()))
        throw new PlinthError(`the stack is in ${target.url} already`);
      await copyStack(state.store, store);
      await writer.removeStack();
      await site.warnOfLocalKey(writer.state.secrets ?? (await site.configKeySettings()), target);
    });
    return target.url;
  } finally {
    await target.close();
  }
}
