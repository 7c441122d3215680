// What the names in an expression mean at one place.
import type { ModuleNode } from "../config/tree.ts";
import type { Reference } from "../eval/reference.ts";
import type { Scope } from "../eval/scope.ts";
import type { TfFunction } from "../functions/function.ts";
import type { Problems } from "../syntax/problems.ts";
import { boolValue, DYNAMIC, EPHEMERAL, numberValue, stringValue, type TfValue, withMarks } from "../values/index.ts";
import type { Each } from "./repetition.ts";

/** What is the same everywhere in a run. */
export interface Surroundings {
  readonly host: NonNullable<Scope["host"]>;
  readonly workspace: string;
  readonly cwd: string;
}

export interface Place {
  readonly module: ModuleNode;
  /** Variables, locals, resources and modules, by address. */
  readonly values: Pick<ReadonlyMap<string, TfValue>, "get">;
  /** `count.index`, `each.key` and `each.value`, where they are allowed. */
  readonly each?: Readonly<Record<string, TfValue | undefined>>;
  readonly self?: TfValue;
}

export function eachValues({ key, value }: Each): Place["each"] {
  if (key === undefined) return undefined;
  const name = typeof key === "number" ? numberValue(key) : stringValue(key);
  return value === undefined && typeof key === "number"
    ? { "count.index": name }
    : { "each.key": name, "each.value": value };
}

const ONLY_IN = {
  count: "a block that has `count`",
  each: "a block that has `for_each`",
  self: "a provisioner or a postcondition",
} as const;

export class PlaceScope implements Scope {
  readonly host: Scope["host"];
  readonly providerFunction: (name: string) => TfFunction | undefined;
  readonly #surroundings: Surroundings;
  readonly #place: Place;

  constructor(surroundings: Surroundings, place: Place, providerFunction: PlaceScope["providerFunction"]) {
    this.host = surroundings.host;
    this.providerFunction = providerFunction;
    this.#surroundings = surroundings;
    this.#place = place;
  }

  valueOf({ kind, address, range }: Reference, problems: Problems): TfValue {
    if (kind === "path" || kind === "terraform") return this.#fixed(address);
    const { values, each, self } = this.#place;
    const local = kind === "count" || kind === "each" || kind === "self";
    const value = local ? (kind === "self" ? self : each?.[address]) : values.get(address);
    if (value) return value;
    problems.add(
      range,
      local ? `${address} can be used only inside ${ONLY_IN[kind]}` : `${address} cannot be used here`,
    );
    return DYNAMIC;
  }

  #fixed(address: string): TfValue {
    const { workspace, cwd, host } = this.#surroundings;
    if (address === "terraform.applying") return withMarks(boolValue(!host.planning), EPHEMERAL);
    if (address === "terraform.workspace") return stringValue(workspace);
    if (address === "path.cwd") return stringValue(cwd);
    return stringValue(address === "path.root" ? "." : this.#place.module.modulePath);
  }
}
