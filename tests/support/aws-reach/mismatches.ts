// Where what the SDK declares is not what Plinth takes and gives.
import { type ObjectType, shownType, type Type } from "../../../src/protocols/terraform/type.ts";
import type { Declarations, Properties, Shape } from "./declarations.ts";

export interface Mismatch {
  /** The SDK's names down to it. */
  path: string;
  problem: string;
}

type Direction = "input" | "output";

/**
 * Every declared property, at any depth, must be a field's usual name, not just a spelling that is tolerated, and must
 * have its shape. An input must be one that can be set.
 */
export function mismatchesOf({ objects }: Declarations, type: ObjectType, declared: Properties, direction: Direction) {
  const found: Mismatch[] = [];
  const seen = new Map<ObjectType, Set<Properties>>();

  function compareObject(parent: ObjectType, properties: Properties, names: string[]) {
    // Firewall rules nest the same objects thousands of times.
    if (seen.get(parent)?.has(properties)) return;
    seen.set(parent, (seen.get(parent) ?? new Set<Properties>()).add(properties));
    for (const [name, shape] of Object.entries(properties)) {
      const field = parent.byName.get(name);
      const report = (problem: string) => found.push({ path: [...names, name].join("."), problem });
      if (!field) report("no such attribute");
      else if (field.name !== name) report(`named ${field.name}`);
      else if (direction === "input" && names.length === 0 && field.readOnly) report("cannot be set");
      else if (!fits(shownType(field), shape, [...names, name])) {
        report(`declared as ${typeof shape === "string" ? shape : Object.keys(shape)}, is ${shownType(field).kind}`);
      }
    }
  }

  function fits(type: Type, shape: Shape, names: string[]): boolean {
    if (shape === "any" || type.kind === "dynamic") return true;
    // Where an asset is taken, what comes back is the path of its copy.
    if (shape === "file") return false;
    if (shape === "scalar") return type.kind === "string" || type.kind === "number" || type.kind === "bool";
    if ("list" in shape) return (type.kind === "list" || type.kind === "set") && fits(type.element, shape.list, names);
    if ("map" in shape) return type.kind === "map" && fits(type.element, shape.map, names);
    if (type.kind === "object") compareObject(type, objects[shape.object] ?? {}, names);
    return type.kind === "object";
  }

  compareObject(type, declared, []);
  return found;
}
