import { exportDeployment } from "../importers/pulumi/export.ts";
import { PlinthError } from "../model/diagnostic.ts";
import type { ExportOptions } from "../stack/options.ts";
import type { StackStorage } from "../stack/storage.ts";
import { readableJson } from "../state/size.ts";

export async function exportState(storage: StackStorage, options: ExportOptions): Promise<string> {
  const { format = "pulumi" } = options;
  if (format !== "pulumi" && format !== "tfstate") throw new PlinthError('`format` must be "pulumi" or "tfstate"');
  const { state, keyring } = storage;
  const { version, showSecrets } = options;
  const how = { secrets: "open" } as const;
  const stored = await (version === undefined ? state.read(how) : state.readVersion(version, how));
  if (format === "tfstate")
    return (await import("../importers/terraform/export.ts")).exportStateFile(storage, stored, showSecrets);
  const secrets = stored.secrets ?? (await storage.configKeySettings());
  const { notify } = storage.workspace.context;
  return readableJson(
    await exportDeployment({ ...stored, secrets }, { keyring, showSecrets, notify }),
    4,
    "the export",
  );
}
