// With `renderYamlToDirectory`, an object is a file. The layout is that of Pulumi's provider: definitions sort first.
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { readTextIfPresent, writeAtomically } from "../../../host/files.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import { describeUrn } from "../../../model/urn.ts";
import { isUnknown, type ValueMap } from "../../../model/value.ts";
import { addressOf, at, CRD, idOf, kindOf } from "../object.ts";
import type { Context, State, Stored } from "./record.ts";

function pathOf(folder: string, object: ValueMap): string {
  const { apiVersion, kind, namespace = "default", name } = addressOf(object);
  const file = `${apiVersion}-${kind.toLowerCase()}-${namespace}-${name}.yaml`.replace(/[/:]/g, "_");
  return join(folder, kindOf(object) === CRD ? "0-crd" : "1-manifest", file);
}

export function reserveFile(folder: string, object: ValueMap, { client, urn }: Context): void {
  if (["metadata", "metadata.name", "metadata.namespace"].some((path) => isUnknown(at(object, path)))) return;
  const path = pathOf(folder, object);
  const holder = client.plannedFiles.holderOf(path) ?? urn;
  if (holder !== urn) throw new PlinthError(`${describeUrn(holder)} is written to the same file, ${path}`);
  client.plannedFiles.reserve(path, urn);
}

/** In YAML 1.1, so that text such as `yes` is quoted for kubectl. */
async function textOf(object: ValueMap): Promise<string> {
  const options = { version: "1.1", sortMapEntries: true, aliasDuplicateObjects: false, lineWidth: 0 } as const;
  return (await import("yaml")).stringify(object, options);
}

const stateOf = (object: ValueMap): State => ({ id: idOf(addressOf(object)), outputs: object });

export async function write(
  folder: string,
  object: ValueMap,
  prior: Stored | undefined,
  context: Context,
): Promise<State> {
  const path = pathOf(folder, object);
  if (context.isSecret()) context.log.warn(`${path} holds secrets in the clear`);
  await mkdir(dirname(path), { recursive: true });
  await writeAtomically(path, await textOf(object), { mode: context.isSecret() ? 0o600 : 0o644 });
  if (prior && pathOf(folder, prior.inputs) !== path) await remove(folder, prior.inputs, context);
  return stateOf(object);
}

/** A file that was edited no longer holds the object, so the next update writes it again. */
export async function read(folder: string, object: ValueMap): Promise<State | undefined> {
  return (await readTextIfPresent(pathOf(folder, object))) === (await textOf(object)) ? stateOf(object) : undefined;
}

/** A file stays if the program still declares its object, which may have moved to another group. */
export async function remove(folder: string, object: ValueMap, { client }: Context): Promise<void> {
  const path = pathOf(folder, object);
  if (!client.plannedFiles.holderOf(path)) await rm(path, { force: true });
}
