// Random programs, and random edits of them.
import type { Node } from "./history.ts";
import type { Odds } from "./odds.ts";
import type { Random } from "./random.ts";

const COMMON = ["t0", "t1", "t2", "t3", "t4", "t5", "g0", "g1", "m0", "p0", "p1"];
const SHARING = ["o0", "o1", "f0", "f1"];

/** The nodes that one history draws from. */
export const randomIds = (random: Random, odds: Odds) =>
  random.chance(odds.sharedObjects) ? [...COMMON.slice(2), ...SHARING] : COMMON;

/** Mostly a few small edits; the first time, a whole program. */
export function editProgram(random: Random, odds: Odds, ids: string[], before: Node[]): Node[] {
  const nodes = before.filter(() => !random.chance(odds.removal));
  for (const id of ids) {
    if (before.some((node) => node.id === id) || !random.chance(before.length > 0 ? 0.25 : 0.65)) continue;
    const at = random.below(nodes.length + 1);
    nodes.splice(at, 0, randomNode(random, odds, id, nodes.slice(0, at)));
  }
  if (nodes.length > 1 && random.chance(0.3))
    nodes.splice(random.below(nodes.length), 0, ...nodes.splice(random.below(nodes.length), 1));
  return nodes.map((node, index) => {
    if (before.length > 0 && !random.chance(odds.edit)) return node;
    const keepsObject = node.existing !== undefined && random.chance(0.6);
    const fresh = randomNode(random, odds, node.id, nodes.slice(0, index), keepsObject ? node.existing : undefined);
    if (keepsObject) return { ...fresh, inputs: node.inputs };
    if (before.length === 0 || fresh.existing || node.existing) return fresh;
    const part = random.pick(["inputs", "inputs", "inputs", "refs", "refs", "options", "options", "suffix"] as const);
    const extra = (random.pick(odds.extraEdits) || part) as keyof Node;
    return { ...node, [part]: fresh[part], [extra]: fresh[extra] };
  });
}

function randomNode(random: Random, odds: Odds, id: string, earlier: Node[], option?: Node["existing"]): Node {
  const kind = id[0]!;
  const existing = option ?? random.maybe(odds.existing, kind === "t" ? (["id", "import"] as const) : []);
  const takesSecrets = "tgmp".includes(kind) && !existing;
  return {
    id,
    suffix: random.maybe(0.2, ["x"]),
    namedAfterParent: random.flag(0.2),
    aliased: random.flag(0.7),
    existing,
    secret: random.maybe(odds.secret, takesSecrets ? (["input", "nested", "list", "function", "option"] as const) : []),
    transform: random.maybe(0.12, "tgm".includes(kind) ? (["stamp", "fixedStamp", "deleteFirst"] as const) : []),
    inputs: randomInputs(random, odds, id, existing) as Node["inputs"],
    options: randomOptions(random, odds, kind, existing),
    refs: randomRefs(random, odds, kind, existing, earlier),
  };
}

function randomInputs(random: Random, odds: Odds, id: string, existing: Node["existing"]) {
  if (id[0] === "o") return { fixedOwner: random.pick(["a", "a", "b"]) };
  if (id[0] === "f") return { fixedPath: id, fixedContent: random.pick([0, 0, 1]) };
  if (id[0] === "p") {
    return {
      region: random.pick(["home", "east", "west"]),
      token: random.maybe(0.3, ["one", "two"]),
      account: random.maybe(0.2, ["1", "2"]),
    };
  }
  // A rule's addresses name its port, so that a rule which gets another's is noticed.
  const rule = (port: number) => ({ port, cidr: `${port}/${random.pick(["office", "office", "home"])}` });
  const ports = random.maybe(odds.rules, [
    [22, 443],
    [22, 443],
    [443, 22],
    [22, 80, 443],
  ]);
  return {
    size: random.below(2),
    fixed: random.below(2),
    exclusive: random.flag(odds.deleteFirst),
    generate: existing ? undefined : random.flag(0.2),
    tags: random.chance(0.3) ? { team: random.below(2), cost: { centres: [random.below(2), 2] } } : undefined,
    rules: ports?.map(rule),
  };
}

function randomOptions(random: Random, odds: Odds, kind: string, existing: Node["existing"]): Node["options"] {
  const [isThing, isManaged] = [kind === "t", kind === "t" && !existing];
  const ignored = [["size"], ["fixed"], ["tags.team"], ["tags.cost.centres[0]"], ["rules[*].cidr"], ["rules[*].cidr"]];
  return {
    protect: random.maybe(odds.protect, [true, true, false]),
    retainOnDelete: random.flag(0.05),
    deleteBeforeReplace: random.maybe(0.3, [true, true, false]),
    ignoreChanges: random.maybe(odds.ignoreChanges, isThing ? ignored : []),
    replaceOnChanges: random.maybe(0.15, isThing ? [["size"], ["link"], ["tags.cost"], ["*"]] : []),
    replacementTrigger: random.maybe(0.08, isManaged ? [1, 2] : []),
    version: random.maybe(0.08, ["1.0.0", "2.0.0"]),
  };
}

function randomRefs(
  random: Random,
  odds: Odds,
  kind: string,
  existing: Node["existing"],
  earlier: Node[],
): Node["refs"] {
  const ids = (kinds: string) =>
    [...kinds].flatMap((each) => earlier.filter(({ id }) => id[0] === each).map(({ id }) => id));
  const linkable = "tgm".includes(kind) && !existing ? ids("t") : [];
  return {
    parent: random.maybe(0.45, ids("ggmt")),
    provider: random.maybe(0.35, kind === "p" ? [] : ids("p")),
    providers: random.maybe(0.15, ids("p")),
    link: random.maybe(0.4, linkable),
    fixedLink: random.maybe(odds.fixedLink, linkable),
    copy: random.maybe(0.1, linkable),
    region: random.maybe(0.35, kind === "p" ? ids("t") : []),
    dependsOn: random.maybe(0.2, ids("tgmpof")),
    deletedWith: random.maybe(0.1, ids("ttg")),
    replaceWith: random.maybe(0.06, "tof".includes(kind) && !existing ? ids("t") : []),
    apply: random.maybe(odds.callback, ids("t")),
  };
}
