import { expect, it } from "vitest";
import { Scenario } from "./scenario.ts";

const FIRST = Number(process.env.FUZZ_FIRST ?? 1);
const CASES = Number(process.env.FUZZ_CASES ?? 300);

it("keeps every state valid, loses nothing, follows its preview and converges, whatever the history", {
  timeout: CASES * 1000,
}, async () => {
  const seen = new Set<string>();
  const failures: string[] = [];
  for (let seed = FIRST; seed < FIRST + CASES; seed++) {
    const scenario = new Scenario(seed);
    await scenario.play().catch((error) => {
      const found = JSON.stringify(error.actual) ?? "";
      failures.push(
        `FUZZ_FIRST=${seed} FUZZ_CASES=1: ${error.message} ${found}${CASES === 1 ? `\n${scenario.log.join("\n")}` : ""}`,
      );
    });
    for (const each of scenario.seen) seen.add(each);
  }
  if (failures.length > 0)
    throw new Error(`${failures.length} of ${CASES} scenarios failed:\n${failures.slice(0, 30).join("\n")}`);
  const steps = [
    "create",
    "update",
    "replace",
    "delete",
    "delete-replaced",
    "read",
    "discard",
    "import",
    "undecided",
    "refresh",
  ];
  if (CASES >= 300)
    expect([...seen]).toEqual(
      expect.arrayContaining([...steps.map((op) => `step ${op}`), "destroy", "refresh", "kill", "cancel", "faults"]),
    );
});

it.each([792, 2413, 2501, 5609, 8670, 8854])("holds in history %i, which takes a rare turn", async (seed) => {
  await expect(new Scenario(seed).play()).resolves.toBeUndefined();
});
