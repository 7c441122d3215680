// On the wire a provider is `URN::ID`. In a goal it is its URN: only one provider has that URN in a run.
import type { Monitor } from "../../../model/monitor.ts";
import { packageOf, parseUrn, type Urn } from "../../../model/urn.ts";
import { UNKNOWN_SENTINEL } from "../../../model/value-json.ts";
import { decodeUrn } from "../decode.ts";

/** Where providers' IDs are looked up. */
export type ResourceSource = Pick<Monitor, "getResource">;

export function decodeProviderReference(reference: string): Urn {
  return decodeUrn(reference.slice(0, reference.lastIndexOf("::")));
}

export async function encodeProviderReference(resources: ResourceSource, urn: Urn): Promise<string> {
  const { id } = await resources.getResource(urn);
  return `${urn}::${typeof id === "string" ? id : UNKNOWN_SENTINEL}`;
}

/** By the package that each serves. */
export async function encodeProviders(resources: ResourceSource, urns: readonly Urn[]): Promise<Map<string, string>> {
  const entry = async (urn: Urn): Promise<[string, string]> => [
    packageOf(parseUrn(urn).type),
    await encodeProviderReference(resources, urn),
  ];
  return new Map(await Promise.all(urns.map(entry)));
}
