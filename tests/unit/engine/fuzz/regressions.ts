// Histories that once showed a fault of the engine, by what has to hold. A failure prints its history in this form.
import type { History } from "./history.ts";

export const REGRESSIONS: Record<string, History> = {
  "an imported object survives the removal of its old record, whose provider has other config for the same place": {
    rounds: [
      {
        program: [{ id: "p0" }, { id: "t0" }, { id: "t1", existing: "import", refs: { parent: "t0", provider: "p0" } }],
      },
      {
        program: [
          { id: "t1", existing: "import" },
          { id: "t0", refs: { link: "t1" } },
        ],
      },
    ],
  },
  "a preview lists an undecided resource that --target-dependents may come to include": {
    rounds: [
      { program: [{ id: "t0" }, { id: "t1", refs: { apply: "t0" } }] },
      {
        program: [{ id: "t0" }, { id: "t2" }, { id: "t1", refs: { apply: "t2", link: "t2" } }],
        flags: { target: ["t2"], targetDependents: true },
      },
    ],
  },
};
