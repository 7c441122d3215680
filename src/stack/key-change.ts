import { PlinthError } from "../model/diagnostic.ts";
import { containsSecret } from "../model/value-walk.ts";
import type { StackFile } from "../project/stack-file.ts";
import { requireKeyService } from "../state/secrets/key-services.ts";
import type { Key } from "../state/secrets/keyring.ts";
import { keyEntriesFor, keySettingsOf, openEntry, sealConfigValue } from "./config-secrets.ts";
import type { LockOptions, SecretsProvider } from "./options.ts";
import { StackStorage } from "./storage.ts";

/** State and config each say which key they use, so if this stops between the two, both still open and it can be rerun. */
export async function changeKey(current: StackStorage, provider: SecretsProvider, options: LockOptions): Promise<void> {
  if ("kmsUrl" in provider) requireKeyService(provider.kmsUrl);
  const keyring = current.workspace.keyring(current.name, "passphrase" in provider ? provider.passphrase : undefined);
  const storage = await StackStorage.at(current.workspace, current.name, { keyring, makeOnFirstUse: true });
  await storage.write("stack change-secrets-provider", options, async (writer) => {
    const key = await keyring.newKey(provider);
    const file = await storage.file();
    // Everything is decrypted before anything is written.
    const resealed = file && (await reseal(storage, file, key));
    await writer.commit(
      writer.state.records,
      { kind: "edit", result: "succeeded", message: "stack change-secrets-provider" },
      key.settings,
    );
    await resealed?.save();
  });
}

/** For a stack that is about to be made: its config file, naming a key of this kind. One that it names already is kept. */
export async function withFirstKey(storage: StackStorage, provider: SecretsProvider): Promise<StackFile> {
  const file = await storage.file();
  if (!file) throw new PlinthError("an inline project has no config file to name a key in");
  const named = keySettingsOf(file);
  const fits =
    "kmsUrl" in provider ? named && "url" in named && named.url === provider.kmsUrl : named?.type === "passphrase";
  return fits ? file : reseal(storage, file, await storage.keyring.newKey(provider));
}

async function reseal(storage: StackStorage, file: StackFile, { settings, cipher }: Key): Promise<StackFile> {
  let resealed = file.withKeyEntries(keyEntriesFor(settings));
  for (const [key, entry] of file.entries) {
    if (!containsSecret(entry.value)) continue;
    resealed = resealed.with({ key, path: [] }, sealConfigValue(await openEntry(entry, file, storage.keyring), cipher));
  }
  return resealed;
}
