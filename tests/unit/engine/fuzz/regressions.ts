// Histories that showed a fault of the engine or are too rare for the quick run, by what has to hold.
// A failure prints its history in this form.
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

  "a secret that an interrupted update added stays secret when the object is read": {
    rounds: [
      { program: [{ id: "t0" }, { id: "t1", inputs: { tags: { team: 0 } } }] },
      {
        program: [
          { id: "t0", secret: "input" },
          { id: "t1", secret: "nested", inputs: { tags: { team: 0 } } },
        ],
        trouble: { kind: "faults", faults: { "update t0": "lost", "update t1": "lost" } },
      },
      { operation: "refresh" },
    ],
  },
  "a secret that a half-done update added stays secret when the object is read": {
    rounds: [
      { program: [{ id: "t0" }] },
      { program: [{ id: "t0", secret: "input" }], trouble: { kind: "faults", faults: { "update t0": "partial" } } },
      { operation: "refresh" },
    ],
  },
  "--run-program accepts a provider that now needs a resource which it used to serve": {
    rounds: [
      { program: [{ id: "p0" }, { id: "t1", refs: { provider: "p0" } }] },
      {
        program: [{ id: "t1" }, { id: "p0", aliased: true, refs: { parent: "t1" } }],
        flags: { runProgram: true, refresh: true },
      },
    ],
  },

  "a preview lists a resource that has moved into a callback, if --target-dependents may come to include it": {
    rounds: [
      { program: [{ id: "t1" }] },
      {
        program: [{ id: "t2" }, { id: "t1", refs: { apply: "t2", link: "t2" } }],
        flags: { target: ["t2"], targetDependents: true },
      },
    ],
  },

  "an object that is imported under a new name does not go with its old record's `deletedWith` target": {
    rounds: [
      { program: [{ id: "t1" }, { id: "t4", existing: "import", refs: { parent: "t1", deletedWith: "t1" } }] },
      { program: [{ id: "t4", existing: "import" }] },
    ],
  },

  "a preview that shows an object as staying does not approve its deletion": {
    rounds: [
      { program: [{ id: "t3", suffix: "x", existing: "import" }] },
      { program: [{ id: "t3", existing: "import" }], approval: "declined", editedTo: [] },
    ],
  },

  "a refresh with --run-program is not refused for a replacement that it does not make": {
    rounds: [
      { program: [{ id: "t2" }] },
      {
        program: [{ id: "t2", existing: "id", options: { protect: true } }],
        operation: "refresh",
        flags: { runProgram: true },
      },
    ],
  },

  "the stored error of a half-done update does not quote a secret that the record does not hold yet": {
    rounds: [
      { program: [{ id: "t0" }] },
      { program: [{ id: "t0", secret: "list" }], trouble: { kind: "faults", faults: { "update t0": "partial" } } },
    ],
  },

  "a preview lists a resource that has moved into a callback, if an interrupted create keeps it from being deleted": {
    rounds: [
      {
        program: [{ id: "t3" }, { id: "t5", refs: { link: "t3" } }],
        trouble: { kind: "faults", faults: { "create t5": "lost" } },
      },
      { program: [{ id: "t2" }, { id: "t3", inputs: { size: 1 }, refs: { apply: "t2" } }] },
    ],
  },
  "a delete-before-replace stops at a protected dependent": {
    rounds: [
      {
        program: [
          { id: "t0", inputs: { exclusive: true } },
          { id: "t1", options: { protect: true }, refs: { fixedLink: "t0" } },
        ],
      },
      { flags: { replace: ["t0"] } },
    ],
  },

  "a secret that an object got through one record stays secret when its other record is refreshed": {
    rounds: [
      {
        program: [
          { id: "t1" },
          { id: "t3", existing: "import", refs: { parent: "t1" } },
          { id: "t0", refs: { dependsOn: "t3" } },
        ],
        trouble: { kind: "faults", faults: { "create t0": "lost" } },
      },
      { program: [{ id: "t3", existing: "import" }] },
      { program: [{ id: "t3", secret: "input" }] },
    ],
  },
};
