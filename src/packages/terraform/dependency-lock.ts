// Reads .terraform.lock.hcl, which Plinth never writes: https://opentofu.org/docs/language/files/dependency-lock/
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SourcePosition } from "../../model/diagnostic.ts";
import { terraformPackageName } from "../../model/terraform.ts";
import { isVersion } from "../../protocols/terraform/constraint.ts";
import { DEFAULT_HOST, parseAddress } from "../../protocols/terraform/provider-source.ts";
import { at, constantString, listItems } from "../../runtimes/terraform/config/decode/fields.ts";
import { parsePath } from "../../runtimes/terraform/config/files.ts";
import { bodySchema } from "../../runtimes/terraform/syntax/body.ts";
import { Problems } from "../../runtimes/terraform/syntax/problems.ts";
import { positionOf } from "../../runtimes/terraform/syntax/source.ts";

export const DEPENDENCY_LOCK = ".terraform.lock.hcl";

export interface DependencyLock {
  /** The host of the registry whose build the hashes are of. */
  readonly registry: string;
  readonly version: string;
  /** Of all platforms, with nothing to say which is whose. */
  readonly hashes: readonly string[];
  readonly source: SourcePosition;
}

const FILE = bodySchema({ blocks: { provider: ["source"], module: ["path"] } });
const PROVIDER = bodySchema({ required: ["version"], optional: ["constraints", "hashes"] });

/** By package name. Empty if there is no such file. */
export function readDependencyLocks(directory: string): Map<string, DependencyLock> {
  const [path, problems] = [join(directory, DEPENDENCY_LOCK), new Problems()];
  const locks = new Map<string, DependencyLock>();
  if (!existsSync(path)) return locks;
  const file = parsePath(path, problems);
  problems.throwIfAny();
  for (const { type, labels, body, range } of file.content(FILE, problems).blocks) {
    if (type !== "provider") continue;
    const { attributes } = body.content(PROVIDER, problems);
    const registry = at(range, problems, () => parseAddress(labels.join()).host);
    const version = constantString(attributes.get("version"), problems);
    const hashes = listItems(attributes.get("hashes"), problems).flatMap(
      (expression) => constantString({ name: "hashes", expression, range }, problems) ?? [],
    );
    if (version !== undefined && !isVersion(version)) problems.add(range, `"${version}" is not an exact version`);
    const name = terraformPackageName(labels.join());
    if (registry && version && locks.get(name)?.registry !== DEFAULT_HOST)
      locks.set(name, { registry, version, hashes, source: positionOf(range) });
  }
  problems.throwIfAny();
  return locks;
}
