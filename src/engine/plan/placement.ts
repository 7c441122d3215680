import { PlinthError } from "../../model/diagnostic.ts";
import { diffProperties } from "../../model/diff.ts";
import type { PackageIdentity } from "../../model/provider.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import type { Situation } from "./decide.ts";
import type { Request } from "./request.ts";

const IMPLEMENTATIONS: { readonly [Kind in PackageIdentity["implementation"]]: string } = {
  builtin: "the built-in provider",
  module: "a package module",
  terraform: "a Terraform provider",
  pulumi: "a Pulumi plugin",
};

/** `swapped`: it stays where it is, under another implementation. */
export type Placement = "here" | "swapped" | (Situation["plan"] & { readonly action: "move" });

/** Whether the provider that the program chooses now reaches the object that `prior` stands for. */
export async function placement(
  request: Request,
  instance: ProviderInstance,
  prior: ResourceRecord,
): Promise<Placement> {
  const { run, needs, desired } = request;
  if (prior.provider === desired.provider) return "here";
  const home = run.ledger.get(prior.provider);
  const move = await run.providers.compare(home, instance);
  if (move === "same") return "here";
  if (move === "unsure" && run.options.providerChange === "keep") return "here";
  if (move === "unsure" && (await run.inSlot(() => run.providers.sees(instance, prior)))) return "here";

  const settings = [
    ...new Set(diffProperties(home.inputs, instance.config).map(({ path }) => `\`${String(path[0])}\``)),
  ];
  const change =
    move === "swapped"
      ? `it was made by ${describe(home.package)}, and the package is now served by ${describe(instance.identity)}`
      : `its provider's ${settings.join(", ")} changed`;
  if (move === "different" || run.options.providerChange === "replace") {
    return { action: "move", reason: change, deleteBeforeReplace: needs.provider?.goal.options.deleteBeforeReplace };
  }
  if (run.options.providerChange === "keep") return "swapped";
  throw new PlinthError(move === "swapped" ? change : `${change}, and the new config does not show the same object`, {
    hint:
      "It was left as it is. If the change is right, pass --provider-change keep to go on with the same object, " +
      "or --provider-change replace to make a new one and delete the old through the old provider.",
  });
}

function describe(identity: PackageIdentity | undefined): string {
  return identity
    ? `${IMPLEMENTATIONS[identity.implementation]}${identity.source ? ` (${identity.source})` : ""}`
    : "nothing";
}
