import type { StoredResource } from "../../api/index.ts";
import { isDefaultProvider, type Urn } from "../../model/urn.ts";
import { closure } from "../../util/graph.ts";
import { cutMiddle, printable } from "../display/text.ts";

export interface GraphOptions {
  readonly ignoreParentEdges?: boolean;
  readonly ignoreDependencyEdges?: boolean;
}

type EdgeKind = "dependency" | "provider" | "parent";

/** Nodes are known by their index, so that users' text is only ever in a label. An edge points at what is needed. */
export interface Graph {
  readonly labels: readonly (readonly string[])[];
  readonly edges: readonly { readonly from: number; readonly to: number; readonly kind: EdgeKind }[];
}

/** Graphviz refuses a very long string. */
const LABEL_COLUMNS = 200;

export function graphOf(stored: readonly StoredResource[], options: GraphOptions): Graph {
  const resources = stored.filter(({ urn, internal }) => !internal && !isDefaultProvider(urn));
  // What depends on a record that is not drawn depends on what that one does.
  const hidden = new Map(stored.filter(({ internal }) => internal).map(({ urn, dependencies }) => [urn, dependencies]));
  const throughHidden = (urns: readonly Urn[]): Urn[] => [...closure(urns, (urn) => hidden.get(urn) ?? [])];
  const indexes = new Map<Urn | undefined, number>();
  for (const [index, { urn, superseded }] of resources.entries()) {
    if (!superseded || !indexes.has(urn)) indexes.set(urn, index);
  }
  const edges = resources.flatMap(({ dependencies, provider, parent }, from) => {
    const edgesTo = (kind: EdgeKind, urns: readonly (Urn | undefined)[]): Graph["edges"] =>
      [...new Set(urns)].flatMap((urn) => {
        const to = indexes.get(urn);
        return to === undefined ? [] : [{ from, to, kind }];
      });
    return [
      ...(options.ignoreDependencyEdges
        ? []
        : [
            ...edgesTo("dependency", throughHidden([...dependencies, ...(hidden.get(provider as Urn) ?? [])])),
            ...edgesTo("provider", [provider]),
          ]),
      ...(options.ignoreParentEdges ? [] : edgesTo("parent", [parent])),
    ];
  });
  const labels = resources.map(({ name, type, superseded }) =>
    [name, type, ...(superseded ? ["(awaiting deletion)"] : [])].map((line) =>
      cutMiddle(printable(line), LABEL_COLUMNS),
    ),
  );
  return { labels, edges };
}

const DOT_EDGES: Readonly<Record<EdgeKind, string>> = {
  dependency: "",
  provider: ' [style=dotted, label="provider"]',
  parent: " [style=dashed, color=gray]",
};

export function dotLines({ labels, edges }: Graph): string[] {
  // In a label, Graphviz reads both backslash escapes and HTML entities.
  const escaped = (text: string): string => text.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");
  return [
    "digraph stack {",
    "  rankdir=RL;",
    '  node [shape=box, style=rounded, fontname="sans-serif"];',
    ...labels.map((lines, index) => `  r${index} [label="${lines.map(escaped).join("\\n")}"];`),
    ...edges.map(({ from, to, kind }) => `  r${from} -> r${to}${DOT_EDGES[kind]};`),
    "}",
  ];
}

const MERMAID_EDGES: Readonly<Record<EdgeKind, string>> = {
  dependency: "-->",
  provider: "-. provider .->",
  parent: "-.->",
};

export function mermaidLines({ labels, edges }: Graph): string[] {
  // A label may hold HTML and Markdown, so all but the plainest characters become entity codes. Even then `$$` starts
  // a formula and `:fa-` an icon, so an invisible word joiner breaks those up.
  const escaped = (text: string): string =>
    text
      .replace(/\$(?=\$)|:(?=fa-)/g, "$&\u2060")
      .replace(/^-|[^\p{L}\p{N}/-]/gu, (character) => `#${character.codePointAt(0)};`);
  return [
    "flowchart RL",
    ...labels.map((lines, index) => `  r${index}["${lines.map(escaped).join("<br>")}"]`),
    ...edges.map(({ from, to, kind }) => `  r${from} ${MERMAID_EDGES[kind]} r${to}`),
  ];
}
