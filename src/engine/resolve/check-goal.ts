import { PlinthError } from "../../model/diagnostic.ts";
import { parseDuration } from "../../model/duration.ts";
import type { Goal, Timeouts } from "../../model/goal.ts";
import { parsePathPattern } from "../../model/property-path.ts";
import { kindOf } from "./declaration.ts";
import { checkProviderFits } from "./inheritance.ts";

/** Refuses a goal that makes no sense, whichever language it came from and whatever transforms did to it. */
export function checkGoal(goal: Goal): void {
  const { options } = goal;
  const kind = kindOf(goal);
  const given = (option: "id" | "import"): boolean => options[option] !== undefined;
  const rules: [broken: boolean, problem: string][] = [
    [goal.type === "" || goal.name === "", "a resource needs a type and a name"],
    [
      goal.kind !== "component" && !goal.type.includes(":"),
      "its type names no package: types look like PACKAGE:MODULE:Name",
    ],
    [goal.type.includes("::") || goal.type.includes("$"), 'a type cannot hold "::" or "$"'],
    [
      kind === "component" && (given("id") || given("import")),
      "a component has no ID, so it takes neither `id` nor `import`",
    ],
    [kind === "provider" && (given("id") || given("import")), "a provider takes neither `id` nor `import`"],
    [kind === "provider" && options.provider !== undefined, "a provider cannot have a `provider` itself"],
    [given("id") && given("import"), "`id` reads a resource and `import` adopts it, so they cannot go together"],
    [options.id === "" || options.import === "", "the ID is empty"],
    [
      options.additionalSecretOutputs?.includes("id") === true,
      "`id` cannot be made secret, because it is stored in the clear",
    ],
  ];
  const [, problem] = rules.find(([broken]) => broken) ?? [];
  if (problem) throw new PlinthError(problem);
  if (kind === "custom" || kind === "external") checkProviderFits(goal.type, options.provider);
  for (const path of [
    ...(options.ignoreChanges ?? []),
    ...(options.replaceOnChanges ?? []),
    ...(options.hideDiffs ?? []),
  ])
    parsePathPattern(path);
  timeoutsOf(goal);
}

export function timeoutsOf({ options }: Goal): Timeouts<number> | undefined {
  const given = Object.entries(options.customTimeouts ?? {}).filter(([, text]) => text);
  return given.length > 0
    ? Object.fromEntries(given.map(([operation, text]) => [operation, parseDuration(text)]))
    : undefined;
}
