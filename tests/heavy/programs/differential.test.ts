// The same Python programs and plugin under the real Pulumi CLI and under Plinth: every call that the plugin gets, and
// the state after every step, must be the same. docs/compatibility.md gives the reason for each exception.
import { beforeAll, describe, expect, test } from "vitest";
import { pulumiTools } from "../../support/probe.ts";
import { destroy, type History, observeBoth, partOf, preview, type Step, sequenceOf, up } from "./differential.ts";

const tools = await pulumiTools();

/** The changes of each step, with `|` between two steps. */
type Changes = string;

type Expected =
  | Changes
  /** The same changes and state, though one tool asks the plugin more questions on the way. */
  | { changes: Changes; differentQuestions: string[] }
  /** Different on purpose. Only the final state has to be the same. */
  | { pulumi: Changes; plinth: Changes };

function compare(title: string, steps: Step[], scenarios: Record<string, Expected>) {
  describe.skipIf(!tools)(title, () => {
    let seen: Awaited<ReturnType<typeof observeBoth>>;
    beforeAll(async () => {
      seen = await observeBoth(tools!, Object.keys(scenarios), steps);
    });
    const changes = (name: string) => ({
      pulumi: sequenceOf(seen.pulumi, name).join(" | "),
      plinth: sequenceOf(seen.plinth, name).join(" | "),
    });

    for (const [name, given] of Object.entries(scenarios)) {
      const expected = typeof given === "string" ? { changes: given, differentQuestions: [] } : given;
      if ("changes" in expected) {
        test(`${name} goes the same way under both`, () => {
          const part = (history: History) => partOf(history, name, expected.differentQuestions);
          expect(changes(name)).toEqual({ pulumi: expected.changes, plinth: expected.changes });
          expect(part(seen.plinth)).toEqual(part(seen.pulumi));
        });
      } else {
        test(`${name} reaches the same state another way`, () => {
          const finalState = (history: History) => partOf(history, name).findLast((step) => step.resources.length > 0);
          expect(changes(name)).toEqual(expected);
          expect(finalState(seen.plinth)!.resources).toEqual(finalState(seen.pulumi)!.resources);
        });
      }
    }
  });
}

compare("three versions of a program, then destroy", [up(1), up(2), up(3), destroy], {
  lifecycle: "create a | update a | delete a | ",
  replacement: "create a, create b | create a, update b, delete a |  | delete b, delete a",
  generated_name: "create a | update a | create a, delete a | delete a",
  delete_first: "create a | delete a, create a | create a, delete a | delete a",
  provider_deletes_first: "create a | delete a, create a | create a, delete a | delete a",
  delete_first_cascade: {
    changes:
      "create a, create b, create c | delete c, delete b, delete a, create a, create b, create c |  | delete c, delete b, delete a",
    differentQuestions: ["check"],
  },
  delete_first_spares_updates: {
    changes: "create a, create b, create c | delete a, create a, update b |  | delete c, delete b, delete a",
    differentQuestions: ["check"],
  },
  delete_first_replace_on_changes: {
    pulumi: "create a, create b | delete a, create a, create b, delete b |  | delete b, delete a",
    plinth: "create a, create b | delete b, delete a, create a, create b |  | delete b, delete a",
  },
  delete_order: "create a, create b, create c |  | delete c, delete b, delete a | ",
  dependency_reversed: "create a, create b |  | delete a, delete b | ",
  depends_on_component: "create inner, create after | update after | delete after, delete inner | ",
  ignore_changes: "create a |  | update a | delete a",
  ignore_changes_wildcard: "create a |  | update a | delete a",
  ignore_changes_and_replace: "create a |  | create a, delete a | delete a",
  // The new copy has the old one's ID and is the same object, so Pulumi's delete destroys it.
  replace_on_changes: {
    pulumi: "create a | create a, delete a | update a | delete a",
    plinth: "create a | create a | update a | delete a",
  },
  replace_on_any_change: {
    pulumi: "create a |  | create a, delete a | delete a",
    plinth: "create a |  | create a | delete a",
  },
  alias_name: "create old, create user |  |  | delete user, delete new",
  alias_type: "create a | update a | update a | delete a",
  alias_urn: "create old |  | create newer, delete new | delete newer",
  alias_parent: "create a |  |  | delete a",
  alias_inherited: "create old-child, create old-child-leaf |  |  | delete new-child-leaf, delete new-child",
  rename_without_alias: "create old | create new, delete old |  | delete new",
  protect_lifted: "create a | update a | delete a | ",
  retain_on_delete: "create a | create a |  | ",
  deleted_with: "create owner, create along, create alone | delete alone | delete owner | ",
  custom_timeouts: "create a | update a | delete a | ",
  secrets: "create a, create b | update a | update a, update b | delete b, delete a",
  additional_secret_outputs: "create a, create b | update a | update a, update b | delete b, delete a",
  assets: "create a |  | update a | delete a",
  resource_reference: "create a, create b |  | create a, update b, delete a | delete b, delete a",
  read_existing: "create user |  | delete user | ",
  import_existing: " | update a | delete a | ",
  read_then_import: " |  |  | delete a",
  relinquish: "create a |  |  | ",
  provider_region_changed: { changes: "create a |  | create a, delete a | delete a", differentQuestions: ["check"] },
  provider_inherited: "create a, create leaf | update leaf | delete leaf, delete a | ",
  provider_made_explicit: {
    pulumi: "create a | create a, delete a | create a, delete a | delete a",
    plinth: "create a |  | create a, delete a | delete a",
  },
  provider_renamed: "create a |  |  | delete a",
  provider_from_output: "create cluster, create a | update cluster | delete a, delete cluster | ",
  transformations: "create a | update a | update a | delete a",
  transforms: "create a |  | update a | delete a",
  outputs: "create a | update a | update a | delete a",
});

const PROBE_DRIFT = JSON.stringify({ "drift.gone": null, "drift.edited": 9 });
compare(
  "a refresh that finds drift",
  [up(1), { args: ["refresh", "--yes", "--skip-preview"], env: { PROBE_DRIFT } }, up(1)],
  {
    drift: { changes: "create gone, create edited |  | create gone, update edited", differentQuestions: ["diff"] },
  },
);

const keepGoing = (step: number) => up(step, "--continue-on-error");
compare("provider failures, then a retry", [keepGoing(1), keepGoing(2), keepGoing(3)], {
  failed_create: {
    pulumi: "create first, create a, create b | create a, update b | ",
    plinth: "create first, create a | create a, create b | ",
  },
  half_made: "create a | update a | ",
  failed_replacement: { changes: "create a | delete a, create a | create a", differentQuestions: ["check", "diff"] },
});

compare("a program that fails", [up(1), up(2), up(3)], { failure_stops_deletes: "create a |  | delete a" });

compare("a program that exits early", [up(1), up(2), up(3)], {
  early_exit: { pulumi: "create a | delete a | create a", plinth: "create a |  | " },
});

compare("previews", [preview(1), up(1), preview(2)], {
  replacement: " | create a, create b | ",
  secrets: " | create a, create b | ",
  read_existing: " | create user | ",
  import_existing: " |  | ",
  provider_inherited: " | create a, create leaf | ",
  provider_from_output: " | create cluster, create a | ",
});

compare("a protected resource", [up(1), up(2), destroy, up(3), destroy], { protected: "create a |  |  |  | delete a" });

const thing = (name: string) => `urn:pulumi:dev::scenarios::probe:index:Thing::${name}`;
compare(
  "--target and --replace",
  [
    up(1),
    up(2, "--target", thing("targeted.a")),
    up(3, "--target", thing("targeted.a"), "--target-dependents"),
    up(3, "--replace", thing("forced_replacement.a")),
  ],
  {
    targeted: "create c, create a, create b | update a | update a, update b | update c",
    forced_replacement: {
      pulumi: "create a, create b |  |  | create a, delete a",
      plinth: "create a, create b |  |  | create a",
    },
  },
);
