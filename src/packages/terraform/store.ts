import { chmod, mkdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { readTextIfPresent, unlessMissing, writeAtomically } from "../../host/files.ts";
import { formatAddress, type ProviderAddress } from "../../protocols/terraform/provider-source.ts";
import { PLATFORM } from "./address.ts";
import { contentHash, zipContentHash } from "./hashes.ts";
import { executableIn, namesIn, pathsAtDepth } from "./mirror.ts";

/** An unpacked package for this platform. */
export interface Copy {
  readonly folder: string;
  readonly hashes: readonly string[];
}

export interface StoredProvider {
  readonly source: string;
  readonly version: string;
  readonly folder: string;
}

const ARCHIVE_DIGEST = /^[0-9a-f]{64}$/;

/**
 * The packages that Plinth has unpacked, shared by all projects: HOST/NAMESPACE/TYPE/VERSION/PLATFORM/DIGEST/, with
 * the hash of its content in DIGEST.h1, and that of its zip file in DIGEST.zip.h1 if the two differ.
 * Named by the archive's digest, a folder never has to change, so processes need
 * no lock, and two builds of one version can live side by side.
 */
export class ProviderStore {
  readonly #root: string;

  constructor(home: string) {
    this.#root = join(home, "providers");
  }

  contentHash(folder: string): Promise<string> {
    return contentHash(folder, join(this.#root, ".hashes"));
  }

  /** A copy that has changed since it was unpacked is thrown away, so that it is fetched again. */
  async copies(address: ProviderAddress, version: string, onDamage: (folder: string) => void): Promise<Copy[]> {
    const parent = this.#parent(address, version);
    const copies: Copy[] = [];
    for (const digest of (await namesIn(parent)).filter((name) => ARCHIVE_DIGEST.test(name))) {
      const folder = join(parent, digest);
      const hash = await unlessMissing(this.contentHash(folder));
      if (hash !== undefined && hash === (await readTextIfPresent(`${folder}.h1`))) {
        const zipped = (await readTextIfPresent(`${folder}.zip.h1`)) ?? [];
        copies.push({ folder, hashes: [hash].concat(zipped, `zh:${digest}`) });
      } else {
        onDamage(folder);
        await discard(folder);
      }
    }
    return copies;
  }

  /** Unpacks an archive, and keeps it unless `accept` throws. */
  async add(
    address: ProviderAddress,
    version: string,
    archive: { readonly path: string; readonly sha256: string; readonly label: string },
    options: { readonly signal?: AbortSignal; readonly accept: (hashes: readonly string[]) => void },
  ): Promise<Copy> {
    const { unpackArchive } = await import("../download/unpack.ts");
    const folder = join(this.#parent(address, version), archive.sha256);
    const hashes = [`zh:${archive.sha256}`];
    const prepare = async (draft: string): Promise<void> => {
      // Zip files made on Windows carry no modes.
      await chmod(await executableIn(draft, address.type, archive.label), 0o755);
      const hash = await this.contentHash(draft);
      const zipped = await zipContentHash(archive.path);
      hashes.unshift(hash, ...(zipped ? [zipped] : []));
      options.accept(hashes);
      if (zipped) await writeAtomically(`${folder}.zip.h1`, zipped);
      await writeAtomically(`${folder}.h1`, hash);
    };
    await unpackArchive(archive.path, folder, { label: archive.label, signal: options.signal, prepare });
    return { folder, hashes };
  }

  /** Lends `use` a path for a download, on the store's own disk: the system's temporary folder may be small. */
  async withScratchFile<T>(use: (path: string) => Promise<T>): Promise<T> {
    const { draftBeside, removeAbandonedDrafts } = await import("../download/unpack.ts");
    const path = draftBeside(join(this.#root, "download"));
    await mkdir(this.#root, { recursive: true });
    await removeAbandonedDrafts(this.#root);
    return use(path).finally(() => rm(path, { force: true }));
  }

  async list(): Promise<StoredProvider[]> {
    return (await pathsAtDepth(this.#root, 6)).flatMap((path) => {
      const [host, namespace, type, version = "", platform, digest = ""] = path.split(sep);
      if (platform !== PLATFORM || !ARCHIVE_DIGEST.test(digest)) return [];
      return [{ source: `${host}/${namespace}/${type}`, version, folder: join(this.#root, path) }];
    });
  }

  #parent(address: ProviderAddress, version: string): string {
    return join(this.#root, formatAddress(address), version, PLATFORM);
  }
}

/** Moves it aside first, so that nobody sees half of it. */
async function discard(folder: string): Promise<void> {
  const aside = join(dirname(folder), `.${basename(folder)}.${process.pid}.damaged`);
  await unlessMissing(rename(folder, aside));
  await rm(aside, { recursive: true, force: true });
}
