import { STACK_TYPE } from "../../../model/urn.ts";
import { secretOf, type Value } from "../../../model/value.ts";
import { containsUnknown, equivalent } from "../../../model/value-walk.ts";
import { parseType } from "../../../protocols/terraform/schema.ts";
import type { StateOutput } from "../../../protocols/terraform/state-file.ts";
import type { Output } from "../../../runtimes/terraform/config/blocks.ts";
import { typedOutputs } from "../../../stack/terraform-state/outputs.ts";
import type { ResourceRecord } from "../../../state/record.ts";
import type { Preview } from "./changes.ts";
import { knownPart, masked, toAttributes, unknownMask } from "./values.ts";

type Outputs = ReadonlyMap<string, StateOutput>;
type Described = Readonly<Record<"prior" | "planned" | "changes", object | undefined>>;

const outputsIn = (records: readonly ResourceRecord[]): Outputs =>
  typedOutputs(records.find(({ type }) => type === STACK_TYPE));

function byName(names: Iterable<string>, describe: (name: string) => object): object | undefined {
  const sorted = [...new Set(names)].sort();
  return sorted.length > 0 ? Object.fromEntries(sorted.map((name) => [name, describe(name)])) : undefined;
}

/** The stack's outputs before and after the preview, and how they change. */
export function describeOutputs({ prior, planned, showSecrets }: Preview, declared: Iterable<Output> = []): Described {
  const [before, after] = [outputsIn(prior), new Map(outputsIn(planned))];
  // A state leaves out a null output, but a plan lists it.
  for (const { name, sensitive } of declared)
    if (!after.has(name)) after.set(name, { type: "dynamic", value: null, sensitive });
  // What is sensitive on one side is so on both.
  const isSensitive = (name: string): boolean => Boolean(before.get(name)?.sensitive || after.get(name)?.sensitive);
  const isHidden = (name: string): boolean => isSensitive(name) && !showSecrets;

  function shown(outputs: Outputs, name: string): Value {
    const output = outputs.get(name);
    if (!output || output.value === null) return null;
    const value = toAttributes(parseType(output.type), output.value, true);
    return isHidden(name) ? masked(secretOf(value)) : value;
  }

  const values = (outputs: Outputs): object | undefined =>
    byName(outputs.keys(), (name) => {
      const { sensitive, type, value } = outputs.get(name) as StateOutput;
      if (containsUnknown(value)) return { sensitive };
      // The type of an object would give its keys away.
      return { sensitive, type: isHidden(name) ? "string" : type, value: knownPart(shown(outputs, name)) };
    });

  const changes = byName([...before.keys(), ...after.keys()], (name) => {
    const [was, is] = [before.get(name), after.get(name)];
    const isSame = equivalent(was?.value, is?.value) && was?.sensitive === is?.sensitive;
    return {
      actions: [!is ? "delete" : was ? (isSame ? "no-op" : "update") : is.value === null ? "no-op" : "create"],
      before: knownPart(shown(before, name)),
      after: knownPart(shown(after, name)),
      after_unknown: is && containsUnknown(is.value) ? unknownMask(shown(after, name)) : false,
      before_sensitive: isSensitive(name),
      after_sensitive: isSensitive(name),
    };
  });
  return { prior: values(before), planned: values(after), changes };
}
