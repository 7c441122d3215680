import { PlinthError } from "../../model/diagnostic.ts";
import { diffProperties } from "../../model/diff.ts";
import { describeImplementation } from "../../model/provider.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import type { Situation } from "./decide.ts";
import type { ResourceRequest } from "./request.ts";

/** `swapped`: it stays where it is, under another implementation. */
export type Placement = "here" | "swapped" | (Situation["plan"] & { readonly action: "move" });

/** Whether the provider that the program chooses now reaches the object that `prior` stands for. */
export async function placement(
  request: ResourceRequest,
  instance: ProviderInstance,
  prior: ResourceRecord,
): Promise<Placement> {
  const { needs, desired } = request;
  const { ledger, providers, calls } = request.context;
  if (prior.provider === desired.provider) return "here";
  const home = ledger.get(prior.provider);
  const move = await providers.compare(home, instance);
  if (move === "same" || (move === "swapped" && instance.converts(prior.type, desired.type))) return "here";
  if (move === "unsure" && providers.onChange === "keep") return "here";
  if (move === "unsure" && (await calls.inSlot(() => providers.sees(instance, prior)))) return "here";

  const settings = [
    ...new Set(diffProperties(home.inputs, instance.config).map(({ path }) => `\`${String(path[0])}\``)),
  ];
  const change =
    move === "swapped"
      ? `it was made by ${home.package ? describeImplementation(home.package) : "nothing"}, and the package is now served by ${describeImplementation(instance.package.identity)}`
      : `its provider's ${settings.join(", ")} changed`;
  if (move === "different" || providers.onChange === "replace") {
    return { action: "move", reason: change, deleteBeforeReplace: needs.provider?.goal.options.deleteBeforeReplace };
  }
  if (providers.onChange === "keep") return "swapped";
  throw new PlinthError(move === "swapped" ? change : `${change}, and the new config does not show the same object`, {
    hint:
      "It was left as it is. If the change is right, pass --provider-change keep to go on with the same object, " +
      "or --provider-change replace to make a new one and delete the old through the old provider.",
  });
}
