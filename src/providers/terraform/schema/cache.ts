import { createHash } from "node:crypto";
import { mkdir, readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { writeAtomically } from "../../../host/files.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import type { Client } from "../../../protocols/terraform/client.ts";
import { isError, toDiagnostic } from "../../../protocols/terraform/diagnostics.ts";
import { CachedSchema, SchemaResponse } from "../../../protocols/terraform/gen/schema.ts";
import { Catalog, type CatalogOptions } from "./catalog.ts";

export interface CacheOptions extends CatalogOptions {
  readonly executable: string;
  readonly cacheDirectory: string;
}

/** The schema of one build of a provider: from disk if it has been seen before, and then no process is started. */
export async function loadCatalog(options: CacheOptions, connect: () => Promise<Client>): Promise<Catalog> {
  const file = await cacheFile(options);
  try {
    const cached = CachedSchema.decode(await readFile(file));
    // The protocol is written last, so a file that was cut short has none.
    if (cached.protocol !== 0) return new Catalog(cached, options);
  } catch {
    // Absent or damaged: ask the provider.
  }
  const fetched = await fetchSchema(await connect());
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeAtomically(file, CachedSchema.encode(fetched).finish());
  } catch {
    // A cache that cannot be written costs only time.
  }
  return new Catalog(fetched, options);
}

export async function fetchSchema(client: Client): Promise<CachedSchema> {
  const response = await client.call("schema", {});
  const errors = SchemaResponse.decode(response).diagnostics.filter(isError);
  if (errors.length > 0) throw new PlinthError(errors.map((diagnostic) => toDiagnostic(diagnostic)));
  return { protocol: client.protocol, response };
}

/** Size and time tell a rebuilt provider from the old one, without hashing a gigabyte. */
async function cacheFile({ address, version, executable, cacheDirectory }: CacheOptions): Promise<string> {
  const build = await stat(executable).catch(() => undefined);
  const key = createHash("sha256").update(JSON.stringify([address, version, build?.size, build?.mtimeMs]));
  const label = `${address.slice(address.lastIndexOf("/") + 1)}-${version}`.replace(/[^\w.-]/g, "_");
  return join(cacheDirectory, `${label}-${key.digest("hex").slice(0, 16)}.schema`);
}
