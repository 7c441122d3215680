import type { AppliedTransform, Explanation, Origin, ProviderExplanation } from "../../model/explanation.ts";
import { describeUrn, isDefaultProvider, packageOf, parseUrn, STACK_TYPE, type Urn } from "../../model/urn.ts";
import { describeProvider } from "./details.ts";
import { formatPosition } from "./diagnostics.ts";
import type { Style } from "./style.ts";
import { indent, printable } from "./text.ts";

const nameOf = (urn: Urn): string => (parseUrn(urn).type === STACK_TYPE ? "the stack" : describeUrn(urn));

/** Where a resource's provider, protection, aliases and transforms came from. */
export function explanationLines(explanation: Explanation, { paint, cwd }: Style): string[] {
  const { urn, provider, protect, aliases, transforms } = explanation;
  const at = ({ source }: Pick<Origin, "source">): string => (source ? ` at ${formatPosition(source, cwd)}` : "");
  const from = (origin: Origin): string =>
    origin.urn === urn ? "its own option" : `inherited from ${nameOf(origin.urn)}${at(origin)}`;
  const section = (title: string, value: string, lines: readonly string[] = []): string[] => [
    `  ${paint("bold", `${title}:`)} ${printable(value)}`.trimEnd(),
    ...indent(lines.map(printable), "    "),
  ];
  const list = (title: string, lines: readonly string[]): string[] =>
    section(title, lines.length > 0 ? "" : "none", lines);
  const transformLine = (transform: AppliedTransform): string => {
    const owner = transform.owner ? ` of ${nameOf(transform.owner)}` : "";
    return `a ${transform.kind}${owner}${at(transform)}: ${transform.changed ? "changed it" : "left it alone"}`;
  };

  return [
    `${paint("bold", printable(describeUrn(urn)))}${printable(at(explanation))}`,
    `  ${paint("dim", printable(urn))}`,
    ...(provider
      ? section("Provider", describeProvider(provider.urn) + at(provider), chainLines(provider, at))
      : section("Provider", "none serves it")),
    ...section("Protect", protect ? `${protect.value}, ${from(protect.setBy)}` : "not set"),
    ...list(
      "Aliases",
      aliases.flatMap((alias) => [alias.urn, `  ${from(alias.from)}`]),
    ),
    ...list("Transforms", transforms.map(transformLine)),
  ];
}

function chainLines({ urn, chain, chosenBy }: ProviderExplanation, at: (origin: Origin) => string): string[] {
  const served = packageOf(parseUrn(urn).type);
  const lines = chain.map((origin, index) => {
    const chooses = chosenBy !== "default" && index === chain.length - 1;
    const role = chooses ? `chooses it with \`${chosenBy}\`` : `names no ${served} provider`;
    return `${index > 0 ? "its parent, " : ""}${nameOf(origin.urn)}${at(origin)}: ${role}`;
  });
  return isDefaultProvider(urn)
    ? [...lines, `so the default one serves it, set up by the stack's ${served}:* config`]
    : lines;
}
