import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { generateHistory } from "./generate-history.ts";
import type { History } from "./history.ts";
import { Player } from "./player.ts";
import { REGRESSIONS } from "./regressions.ts";
import { printHistory, shrink } from "./shrink.ts";
import { Machine } from "./storage.ts";

const QUICK = 70;
const FIRST = Number(process.env.FUZZ_FIRST ?? 1);
const CASES = Number(process.env.FUZZ_CASES ?? QUICK);

/** What the quick run has to reach, so that a change to the generator cannot quietly empty it. */
const COVERED = [
  ..."create update replace delete delete-replaced read discard import undecided refresh"
    .split(" ")
    .map((op) => `step ${op}`),
  ..."delete size fixed tags rules".split(" ").map((change) => `drift ${change}`),
  ...["provider fault", "program failure", "protected delete", "not approved", "not in the plan"].map(
    (name) => `error ${name}`,
  ),
  ...["cancel", "kill", "recovery file after outage", "recovery file after pause"],
];

const machine = await Machine.in(mkdtempSync(join(tmpdir(), "plinth-fuzz-")));
afterAll(() => rmSync(machine.folder, { recursive: true }));

async function play(history: History) {
  const player = new Player(machine, history);
  const problem = await player.play().then(
    () => undefined,
    (error: Error) => error.message,
  );
  // A problem's kind comes before its first colon.
  return { problem, kind: problem?.split(/[:\n]/)[0], ...player.world };
}

/** The smallest history with the same kind of problem, ready for regressions.ts, and what happens in it. */
async function explain(kind: string, seeds: number[]) {
  const history = await shrink(generateHistory(seeds[0]!), async (each) => (await play(each)).kind === kind);
  const { problem = kind, log } = await play(history);
  return [problem, `seeds (FUZZ_FIRST): ${seeds.slice(0, 20).join(" ")}`, printHistory(history), ...log].join("\n");
}

it("loses nothing, harms nothing, leaks no secret, follows its preview and converges, whatever the history", {
  timeout: 300_000 + CASES * 1000,
}, async () => {
  const seen = new Set<string>();
  const failures = new Map<string, number[]>();
  for (let seed = FIRST; seed < FIRST + CASES; seed++) {
    const outcome = await play(generateHistory(seed));
    if (outcome.kind !== undefined) failures.set(outcome.kind, [...(failures.get(outcome.kind) ?? []), seed]);
    for (const each of outcome.seen) seen.add(each);
  }
  const reports: string[] = [];
  for (const [kind, seeds] of failures) reports.push(await explain(kind, seeds));
  if (reports.length > 0) throw new Error(reports.join("\n\n"));
  if (FIRST === 1 && CASES >= QUICK) expect([...seen]).toEqual(expect.arrayContaining(COVERED));
});

it.each(Object.entries(REGRESSIONS))("%s", async (_, history) => {
  const { problem, log } = await play(history);
  expect(problem, log.join("\n")).toBeUndefined();
});

it("holds in long histories with rare turns", async () => {
  const lines = readFileSync(new URL("long-histories.jsonl", import.meta.url), "utf8")
    .trim()
    .split("\n");
  for (const line of lines) expect((await play(JSON.parse(line))).problem).toBeUndefined();
});

it("shrinks a history to the part that fails", async () => {
  const renames = ({ rounds }: History) =>
    rounds.some(({ program }) => program?.some(({ id, suffix }) => id === "t1" && suffix));
  const history = Array.from({ length: 50 }, (_, seed) => generateHistory(seed)).find(renames)!;
  expect(await shrink(history, async (each) => renames(each))).toEqual({
    rounds: [{ program: [{ id: "t1", suffix: "x" }] }],
  });
});
