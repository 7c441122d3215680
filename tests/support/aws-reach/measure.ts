// How much of one version of Pulumi's AWS SDK runs on its provider. docs/reference/pulumi.md explains the figures.
import type { Member } from "../../../src/providers/terraform/schema/catalog.ts";
import type { Declarations, Declared } from "./declarations.ts";
import { mismatchesOf } from "./mismatches.ts";
import { loadPair, type Pair } from "./pairs.ts";
import { truthFinder } from "./truth.ts";

/** `right` and `tied` are the tokens that count as resolving to the right type. */
export const VERDICTS = {
  right: "the one type that fits best",
  tied: "one of several types that fit equally",
  untold: "a type, but the SDK gives no truth",
  refused: "refused by name",
  wrong: "a wrong type",
};

export interface Finding {
  token: string;
  kind: Declared["kind"];
  type: string | undefined;
  verdict: keyof typeof VERDICTS;
  /** Why its properties do not all match. */
  problems: string[];
}

export const isRight = ({ verdict }: Finding) => verdict === "right" || verdict === "tied";
export const isWhole = ({ verdict, problems }: Finding) =>
  verdict !== "refused" && verdict !== "wrong" && problems.length === 0;

export async function measure(pair: Pair) {
  const loaded = await loadPair(pair);
  if (!loaded) return undefined;
  const { declarations, catalog } = loaded;
  const sides = [["resource", catalog.resources] as const, ["function", catalog.dataSources] as const];
  const findings = sides.flatMap(([kind, members]) => {
    const truthOf = truthFinder(members, declarations);
    return declarations.members
      .filter((declared) => declared.kind === kind)
      .map((declared): Finding => {
        const member = members.tryFind(declared.token);
        const problems = member ? problemsOf(declarations, declared, member) : [];
        return { token: declared.token, kind, type: member?.name, verdict: judge(member, truthOf(declared)), problems };
      });
  });
  const unknownSettings = Object.keys(declarations.settings).filter((name) => !catalog.settings.byName.has(name));
  return { findings, unknownSettings };
}

function judge(member: Member | undefined, truth: string[]): Finding["verdict"] {
  if (!member) return "refused";
  if (truth.length === 0) return "untold";
  if (!truth.includes(member.name)) return "wrong";
  return truth.length === 1 ? "right" : "tied";
}

function problemsOf(declarations: Declarations, declared: Declared, { type, naming }: Member): string[] {
  // The SDK gives every function's result an `id`, whether or not its data source has one.
  const { id: _, ...outputs } = declared.outputs;
  const mismatches = [
    ...mismatchesOf(declarations, type, declared.inputs, "input"),
    ...mismatchesOf(declarations, type, outputs, "output"),
  ];
  const unfilled = type.fields.filter(
    ({ key, name, required, neverNull }) =>
      required && !neverNull && !declared.sent.includes(name) && !(naming?.generated && naming.key === key),
  );
  return [
    ...new Set(mismatches.map(({ path, problem }) => `${path}: ${problem}`)),
    ...(declared.kind === "resource" ? unfilled.map(({ name }) => `${name}: optional in the SDK, but required`) : []),
  ];
}
