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
  "a secret that only the read after a kill finds is kept out of logs": {
    rounds: [
      { program: [{ id: "t1" }, { id: "t3", inputs: { fixed: 0 } }] },
      { program: [{ id: "t3", secret: "list", inputs: { fixed: 0 } }], trouble: { kind: "kill", at: 5 } },
      { editedTo: [] },
    ],
  },
  "a secret that only the read after a provider's crash finds is kept out of logs": {
    rounds: [
      {
        program: [
          { id: "p0", inputs: { region: "east" } },
          { id: "t0", refs: { providers: "p0" } },
          { id: "t5", refs: { parent: "t0" } },
          { id: "t3", inputs: { fixed: 0 }, refs: { parent: "t5" } },
        ],
      },
      {
        program: [
          { id: "p0", inputs: { region: "east" } },
          { id: "t3", aliased: true, secret: "list", inputs: { fixed: 0 }, refs: { provider: "p0" } },
        ],
        trouble: { kind: "faults", faults: { "update t3": "lost" } },
      },
      { operation: "destroy" },
    ],
  },
  "one resource makes an object anew just as another has deleted it": {
    rounds: [
      {
        program: [{ id: "t3" }, { id: "o1", inputs: { fixedOwner: "a" } }, { id: "m0" }, { id: "t4" }],
        flags: { parallel: 2 },
      },
      {},
      {
        program: [
          { id: "o1", inputs: { fixedOwner: "b" }, options: { deleteBeforeReplace: true } },
          { id: "t2" },
          { id: "o0", inputs: { fixedOwner: "a" } },
        ],
      },
    ],
  },
  "a refresh reads an old copy that has the ID of the current one": {
    rounds: [
      {
        program: [
          { id: "o0", inputs: { fixedOwner: "a" } },
          { id: "t5" },
          { id: "f1", inputs: { fixedPath: "f1", fixedContent: 0 } },
          { id: "f0", inputs: { fixedPath: "f0", fixedContent: 1 }, refs: { apply: "t5" } },
          { id: "t3", inputs: { fixed: 0 } },
          { id: "t4" },
          { id: "o1", inputs: { fixedOwner: "a" } },
        ],
        flags: { parallel: 1 },
      },
      {
        drift: { name: "o1", change: "fixed" },
        flags: { parallel: 2, refresh: true },
        editedTo: [{ id: "o0", inputs: { fixedOwner: "a" } }, { id: "t5" }, { id: "t3", options: { protect: true } }],
      },
      { operation: "refresh" },
    ],
  },
  "an object that a paused run takes for deleted with another stays in the state": {
    schedule: 16799,
    rounds: [
      { program: [{ id: "m0" }], trouble: { kind: "kill", at: 2 } },
      {
        trouble: {
          kind: "pause",
          at: 3,
          meanwhile: [
            { id: "t1", options: { version: "2.0.0" } },
            { id: "m0" },
            { id: "t2" },
            {
              id: "t5",
              inputs: { fixed: 0, generate: true },
              options: { version: "1.0.0" },
              refs: { deletedWith: "t2" },
            },
            { id: "t3", refs: { deletedWith: "t1" } },
            { id: "t0" },
          ],
        },
      },
      {
        operation: "destroy",
        trouble: { kind: "pause", at: 8, meanwhile: [{ id: "t5", inputs: { fixed: 0, generate: true } }] },
      },
    ],
  },
};
