// Carries the AWS SDK's requests under Plinth's HTTP policy. The SDK's own handler knows neither proxies nor AWS_CA_BUNDLE.
import { readFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { messageOf, PlinthError } from "../model/diagnostic.ts";
import { HttpClient } from "./http/client.ts";
import type { Environment } from "./installation.ts";

interface SignedRequest {
  readonly protocol: string;
  readonly hostname: string;
  readonly port?: number;
  readonly method: string;
  readonly path: string;
  readonly query?: Readonly<Record<string, string | string[] | null>>;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
}

interface SdkResponse {
  readonly statusCode: number;
  readonly headers: Record<string, string>;
  readonly body: Readable;
}

export class AwsHttpHandler {
  readonly #client: HttpClient;

  constructor(environment: Environment, profile: string | undefined) {
    this.#client = new HttpClient({ environment, authorities: () => readBundle(environment, profile) });
  }

  async handle(request: SignedRequest): Promise<{ response: SdkResponse }> {
    const { protocol, hostname, port, method, headers, body: payload } = request;
    const origin = new URL(`${protocol}//${hostname}${port ? `:${port}` : ""}`);
    try {
      const incoming = await this.#client.send(origin, { method, path: targetOf(request), headers, payload });
      // Read here, so that the SDK also retries a body that breaks off.
      const body = Readable.from([await buffer(incoming)], { objectMode: false });
      const received = Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]);
      return { response: { statusCode: incoming.statusCode ?? 0, headers: Object.fromEntries(received), body } };
    } catch (error) {
      if (error instanceof Error && !(error instanceof PlinthError))
        error.message += this.#client.describeRoute(origin);
      throw error;
    }
  }

  destroy(): void {
    this.#client.close();
  }
}

async function readBundle(environment: Environment, profile: string | undefined): Promise<string[]> {
  const file = environment.AWS_CA_BUNDLE || (await bundleOfProfile(environment, profile || "default"));
  if (!file) return [];
  const text = await readFile(file, "utf8").catch((error: unknown) => {
    const setting = environment.AWS_CA_BUNDLE ? "AWS_CA_BUNDLE" : "the AWS profile's ca_bundle";
    throw new PlinthError(`${setting} cannot be read: ${messageOf(error)}`);
  });
  return [text];
}

async function bundleOfProfile(environment: Environment, profile: string): Promise<string | undefined> {
  const { parseKnownFiles } = await import("@smithy/core/config");
  const profiles = await parseKnownFiles({
    configFilepath: environment.AWS_CONFIG_FILE || undefined,
    filepath: environment.AWS_SHARED_CREDENTIALS_FILE || undefined,
  });
  return profiles[profile]?.ca_bundle;
}

/** Escaped as it was for the signature. */
function targetOf({ path, query = {} }: SignedRequest): string {
  const escaped = (text: string): string =>
    encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().map((value) => escaped(name) + (value === null ? "" : `=${escaped(value)}`)),
  );
  return pairs.length > 0 ? `${path}?${pairs.sort().join("&")}` : path;
}
