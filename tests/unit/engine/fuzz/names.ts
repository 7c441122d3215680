import { makeUrn, parseUrn, type Urn } from "../../../../src/model/urn.ts";
import { GROUP, THING } from "../../../support/engine.ts";
import { FILE, POLICY } from "../../../support/model-cloud.ts";
import type { Node } from "./history.ts";

const TYPES: Record<string, string> = { t: THING, g: GROUP, m: GROUP, p: "pulumi:providers:cloud", o: POLICY, f: FILE };

export interface Placed extends Node {
  type: string;
  name: string;
  urn: Urn;
  aliases: Urn[];
  refs: NonNullable<Node["refs"]>;
  /** Itself, its parent, and so on. */
  lineage: Placed[];
}

/** Names the nodes of one program after another, and remembers the URNs that each has had. */
export class Names {
  readonly #past = new Map<string, Set<Urn>>();

  place(nodes: Node[]): Placed[] {
    const placed = new Map<string | undefined, Placed>();
    for (const node of nodes) {
      const refs = Object.fromEntries(Object.entries(node.refs ?? {}).filter(([, id]) => placed.has(id)));
      const parent = placed.get(refs.parent);
      const type = TYPES[node.id[0]!]!;
      const name = `${parent && node.namedAfterParent ? `${parent.name}-` : ""}${node.id}${node.suffix ?? ""}`;
      const urn = makeUrn({ stack: "dev", project: "demo", type, name, parent: parent?.urn });
      const past = this.#past.get(node.id) ?? new Set();
      const aliases = node.aliased ? [...past].reverse() : [];
      const result: Placed = { ...node, refs, type, name, urn, aliases, lineage: [] };
      result.lineage = [result, ...(parent?.lineage ?? [])];
      placed.set(node.id, result);
      this.#past.set(node.id, past.add(urn));
    }
    return [...placed.values()];
  }
}

export const nameOf = (urn: Urn) => parseUrn(urn).name;

/** What stays the same through renames: `t1` for `g0-t1x`, and `m0-child` for the child of `m0x`. */
export const nodeIdOf = (urn: Urn) => nameOf(urn).replace(/^.*([tgmpof]\d)x?(-child)?$/, "$1$2");

export const childUrn = ({ name, urn }: Placed) =>
  makeUrn({ stack: "dev", project: "demo", type: THING, name: `${name}-child`, parent: urn });

export const urnsOf = (nodes: Placed[]) =>
  nodes.flatMap((node) => (node.id[0] === "m" ? [node.urn, childUrn(node)] : [node.urn]));
