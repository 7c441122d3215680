import type { FetchOptions } from "../../host/http/download.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import type { PlatformHashes } from "./hashes.ts";

/** A place on the network that has one provider: its registry, or a network mirror. */
export interface Remote {
  /** For messages: `the registry`. */
  readonly label: string;
  /** Those that speak a protocol of ours, and what the place has to say about the provider. */
  versions(): Promise<{ versions: string[]; warnings: string[] }>;
  /** This platform's packages. A mirror may have a build from each public registry. */
  releases(version: string): AsyncIterable<Release>;
}

export interface Release {
  /** The host of the registry whose build this is. */
  readonly registry: string;
  /** Whether it comes from that registry itself. */
  readonly direct: boolean;
  readonly url: URL;
  readonly fetchOptions: FetchOptions;
  /** Of the archive, if the place tells it. */
  readonly sha256: string | undefined;
  /** What the place publishes, for every platform. */
  readonly hashes: PlatformHashes;
  /** The ID of the key that signed the checksums. */
  readonly signedBy?: string;
  readonly warnings: readonly string[];
}

/** The place answered, and lacks the provider or the version. Another may have it. */
export class NotPublishedError extends PlinthError {}
