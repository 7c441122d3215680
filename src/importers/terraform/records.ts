import { randomUUID } from "node:crypto";
import { makeUrn, providerType, STACK_TYPE, stackUrn } from "../../model/urn.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { ImportedProvider } from "./adoption.ts";
import { type Imported, type ImportedResource, referencesIn } from "./links.ts";

/** The state that deploying the written program would have left. */
export function toRecords({ resources, outputs }: Imported, stack: string, project: string): ResourceRecord[] {
  const root = 1;
  const records: ResourceRecord[] = [
    {
      key: root,
      urn: stackUrn(stack, project),
      type: STACK_TYPE,
      kind: "component",
      status: "live",
      inputs: {},
      outputs,
    },
  ];
  const keys = new Map<ImportedProvider | ImportedResource, RecordKey>();
  const keysOf = (needed: readonly ImportedResource[]): RecordKey[] => [
    ...new Set(needed.flatMap((each) => keys.get(each) ?? [])),
  ];
  const append = (
    origin: ImportedProvider | ImportedResource,
    name: string,
    record: Omit<ResourceRecord, "key" | "urn">,
  ): void => {
    const key = records.length + 1;
    keys.set(origin, key);
    records.push({ ...record, key, urn: makeUrn({ stack, project, type: record.type, name }) });
  };

  for (const provider of new Set(resources.map((resource) => resource.provider))) {
    const { identity, name, config } = provider;
    append(provider, name ?? "default", {
      type: providerType(identity.name),
      kind: "provider",
      status: "live",
      id: randomUUID(),
      inputs: config,
      outputs: config,
      package: identity,
      ...(name && { parent: root }),
    });
  }
  for (const resource of resources) {
    const { type, name, state, object, references } = resource;
    const dependencies = keysOf(resource.dependencies);
    const properties = Object.entries(state.inputs)
      .map(
        ([property, value]) =>
          [property, keysOf(referencesIn(value, references).map((each) => each.resource))] as const,
      )
      .filter(([, needed]) => needed.length > 0);
    append(resource, name, {
      ...state,
      type,
      kind: "custom",
      parent: root,
      provider: keys.get(resource.provider),
      ...(dependencies.length > 0 && { dependencies }),
      ...(properties.length > 0 && { propertyDependencies: Object.fromEntries(properties) }),
      status: object.deposed ? "deposed" : "live",
      ...(object.tainted && { tainted: { operation: "create", errors: ["Terraform had marked it as tainted"] } }),
    });
  }
  return records;
}
