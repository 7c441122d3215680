// Real Terraform providers and OpenTofu, pinned. Each function installs on first use; `undefined` means skip.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { conda, virtualenv } from "./tools.ts";

export const PROVIDER_VERSIONS = {
  random: "3.9.0",
  tls: "4.3.0",
  local: "2.9.0",
  time: "0.14.0",
  postgresql: "1.26.0",
  restapi: "3.0.0",
};
export const AWS_VERSION = "6.46.0";

const mirrorOf = (environment: string | undefined) => environment && join(environment, "plugins");

/** An unpacked filesystem mirror of {@link PROVIDER_VERSIONS}, for PLINTH_PROVIDER_MIRROR. */
export const providerMirror = async () =>
  mirrorOf(
    await conda(
      "terraform-providers",
      Object.entries(PROVIDER_VERSIONS).map(([name, version]) => `terraform-provider-${name}=${version}`),
    ),
  );

/** The providers that configurations in tests of the language use, with `null` among them. */
export async function languageMirror() {
  const pins = (["random", "tls", "local", "time"] as const).map((name) => `${name}=${PROVIDER_VERSIONS[name]}`);
  return mirrorOf(
    await conda(
      "terraform-language",
      [...pins, "null=3.3.0"].map((pin) => `terraform-provider-${pin}`),
    ),
  );
}

/** A mirror that holds only the AWS provider. It is over a gigabyte, so it is for tests/heavy. */
export const awsMirror = async (version = AWS_VERSION) =>
  mirrorOf(await conda("terraform-aws", [`terraform-provider-aws=${version}`]));

/** The path of the `tofu` program. */
export async function openTofu() {
  const environment = await conda("opentofu", ["opentofu=1.11.5"]);
  return environment && join(environment, "bin", "tofu");
}

/** Finds a provider in a mirror, whichever namespace it is under. */
export function mirroredProvider(mirror: string, name: string) {
  const pattern = new RegExp(`^([^/]+/[^/]+/${name})/([^/]+)/[^/]+/terraform-provider-[^/]+$`);
  for (const path of readdirSync(mirror, { recursive: true, encoding: "utf8" })) {
    const [, address, version] = pattern.exec(path) ?? [];
    if (address && version) return { name, address, version, executable: join(mirror, path) };
  }
  throw new Error(`${mirror} holds no provider named ${name}`);
}

/** The paths of the programs that read a Terraform plan. */
export async function conftest() {
  const environment = await conda("conftest", ["conftest=0.68.0"]);
  return environment && join(environment, "bin", "conftest");
}

export async function checkov() {
  const environment = await virtualenv("checkov", ["checkov==3.3.30"]);
  return environment && join(environment, "bin", "checkov");
}

/** A mirror of the providers for Kubernetes and Helm. */
export const kubernetesMirror = async () =>
  mirrorOf(
    await conda("terraform-kubernetes-helm", ["terraform-provider-kubernetes=3.1.0", "terraform-provider-helm=3.1.2"]),
  );
