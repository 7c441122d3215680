// The versions of Pulumi's AWS SDK that are measured, each with the provider that it was generated from.
import { join } from "node:path";
import { startClient } from "../../../src/protocols/terraform/client.ts";
import { loadCatalog } from "../../../src/providers/terraform/schema/cache.ts";
import { AWS_PROVIDER_5, AWS_SDK_6, eksNodePackages } from "../aws-sdks.ts";
import { AWS_VERSION, awsMirror, mirroredProvider } from "../terraform.ts";
import { cache, npmPackages } from "../tools.ts";
import { declarationsOf } from "./declarations.ts";

const AWS_SDK_7 = "7.31.0";

export interface Pair {
  sdk: string;
  provider: string;
  /** A folder whose node_modules has the SDK. */
  packages(): Promise<string | undefined>;
}

export const PAIRS: Pair[] = [
  { sdk: AWS_SDK_6, provider: AWS_PROVIDER_5, packages: eksNodePackages },
  {
    sdk: AWS_SDK_7,
    provider: AWS_VERSION,
    // A CallbackFunction needs a compiler API, which the TypeScript that builds Plinth lacks.
    packages: () =>
      npmPackages("pulumi-aws", ["@pulumi/pulumi@3.248.0", `@pulumi/aws@${AWS_SDK_7}`, "typescript@5.9.3"]),
  },
];

/** Both sides of a pair, or `undefined` if one cannot be installed. */
export async function loadPair({ sdk, provider, packages }: Pair) {
  const declarations = await declarationsOf(sdk, async () => {
    const folder = await packages();
    return folder && join(folder, "node_modules", "@pulumi", "aws");
  });
  const mirror = await awsMirror(provider);
  if (!declarations || !mirror) return undefined;
  const options = { ...mirroredProvider(mirror, "aws"), directory: cache, environment: {} };
  let client: Awaited<ReturnType<typeof startClient>> | undefined;
  try {
    const catalog = await loadCatalog({ ...options, cacheDirectory: join(cache, "schemas") }, async () => {
      client = await startClient(options);
      return client;
    });
    return { declarations, catalog };
  } finally {
    await client?.close();
  }
}
