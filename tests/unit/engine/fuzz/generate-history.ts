// A history depends on its seed alone: nothing here sees the engine or the order in which it does things.
import type { Fault } from "../../../support/model-cloud.ts";
import { editProgram, randomIds } from "./generate-program.ts";
import type { Flags, History, Node, Round, Trouble } from "./history.ts";
import { Names } from "./names.ts";
import { type Odds, oddsFor } from "./odds.ts";
import { Random } from "./random.ts";

export function generateHistory(seed: number): History {
  const random = new Random(`history ${seed}`);
  const odds = oddsFor(seed);
  const ids = randomIds(random, odds);
  const naming = new Names();
  const rounds: Round[] = [];
  let program: Node[] = [];
  let earlierNames: string[] = [];
  for (let left = 2 + random.below(5); left > 0; left--) {
    const edited = program.length === 0 || random.chance(0.75);
    if (edited) program = editProgram(random, odds, ids, program);
    const names = naming.place(program).flatMap(({ id, name }) => (id[0] === "m" ? [name, `${name}-child`] : [name]));
    const edit = () => editProgram(random, odds, ids, program);
    const round = randomRound(random, { odds, program, names: [...new Set([...earlierNames, ...names])], edit });
    rounds.push({ program: edited ? program : undefined, ...round });
    earlierNames = names;
  }
  const setting = { hidesSets: random.flag(0.4), journalLimit: random.maybe(0.15, [1000, 4000]) };
  // Drops the fields that are unset.
  return JSON.parse(JSON.stringify({ schedule: seed, ...setting, rounds }));
}

interface Material {
  odds: Odds;
  program: Node[];
  /** Of the resources in this program and the one before. */
  names: string[];
  edit: () => Node[];
}

function randomRound(random: Random, material: Material): Round {
  const { odds } = material;
  const operation = random.maybe(0.2, ["refresh", "destroy"] as const);
  const name = random.maybe(
    odds.drift,
    material.names.filter((each) => /(t\dx?|[of]\dx?|child)$/.test(each)),
  );
  const drift = name && { name, change: random.pick(["delete", "delete", "size", "fixed", "tags", "rules"] as const) };
  const trouble = random.chance(odds.trouble) ? randomTrouble(random, material) : undefined;
  const approval = trouble ? undefined : random.maybe(odds.approval, ["declined", "saved plan"] as const);
  return {
    operation,
    region: random.maybe(0.1, ["home", "east"]),
    drift: drift || undefined,
    recovers: random.flag(0.6),
    flags: { ...randomFlags(random, material, operation), refresh: random.flag(drift ? 0.75 : odds.refresh) },
    trouble,
    approval,
    editedTo: !trouble && !operation && random.chance(approval ? 0.5 : 0.1) ? material.edit() : undefined,
  };
}

function randomFlags(random: Random, { odds, names }: Material, operation: Round["operation"]): Flags {
  const some = (probability: number) =>
    names.length > 0 && random.chance(probability)
      ? [random.pick(names), random.pick([...names, "default", "demo-dev"])]
      : undefined;
  const [target, exclude] = [some(odds.target), some(odds.target / 2)];
  return {
    runProgram: random.flag(0.3),
    excludeProtected: operation === "destroy" ? random.flag(0.3) : undefined,
    target,
    targetDependents: target && random.flag(0.5),
    exclude,
    excludeDependents: exclude && random.flag(0.5),
    replace: operation ? undefined : some(odds.replace)?.map((name) => (random.chance(0.8) ? `${name}*` : name)),
    continueOnError: random.flag(odds.continueOnError),
    providerChange: random.maybe(0.5, ["replace" as const]),
    parallel: random.maybe(0.66, [1, 2]),
  };
}

function randomTrouble(random: Random, { odds, program, names, edit }: Material): Trouble {
  const kind = random.pick(odds.troubles) as Trouble["kind"];
  const at = 1 + random.below(random.pick([6, 20]));
  if (kind === "kill") return { kind, at, torn: random.maybe(0.6, [0.3, 0.7, 1]) };
  if (kind === "pause") return { kind, at, meanwhile: random.chance(0.6) ? edit() : undefined };
  if (kind === "faults") return { kind, faults: randomFaults(random, odds, names) };
  if (kind === "throw") return { kind, node: random.maybe(1, program)?.id ?? "", inTransform: random.flag(0.3) };
  return { kind, at };
}

function randomFaults(random: Random, odds: Odds, names: string[]) {
  const faults: Record<string, Fault | undefined> = { "configure cloud": random.maybe(0.03, ["error"] as const) };
  for (const name of names) {
    for (const phase of ["create", "update", "delete"])
      faults[`${phase} ${name}`] = random.maybe(odds.fault, odds.faults as Fault[]);
    for (const phase of ["plan", "read"]) faults[`${phase} ${name}`] = random.maybe(0.03, ["error"] as const);
  }
  return faults as Record<string, Fault>;
}
