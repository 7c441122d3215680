// Runs the same steps under both tools, and reduces what happened to a form in which they can be compared.
import type { Env } from "../../support/cli.ts";
import { changesOf, type ProbeCall, type PulumiTools, scenarioProject, type Tool } from "../../support/probe.ts";

export interface Step {
  args: string[];
  env?: Env;
}

export const up = (step: number, ...flags: string[]): Step => ({
  args: ["up", "--yes", "--skip-preview", ...flags],
  env: { STEP: String(step) },
});
export const preview = (step: number): Step => ({ args: ["preview"], env: { STEP: String(step) } });
export const destroy: Step = { args: ["destroy", "--yes", "--skip-preview"] };

// biome-ignore lint/suspicious/noExplicitAny: a resource of an exported deployment, as parsed.
type Resource = Record<string, any>;

interface Observation {
  succeeded: boolean;
  calls: ProbeCall[];
  resources: Resource[];
}
export type History = Observation[];

const withoutEmptyVersions = (key: string, value: unknown) => (key === "packageVersion" && !value ? undefined : value);

async function observe(tools: PulumiTools, tool: Tool, scenarios: string[], steps: Step[]) {
  const project = await scenarioProject(tools, tool, scenarios);
  try {
    const history: History = [];
    for (const { args, env } of steps) {
      const { code, calls } = await project.tool(tool, args, env);
      const { stdout } = await project.must(tool, ["stack", "export", "--show-secrets"]);
      history.push({
        succeeded: code === 0,
        calls,
        resources: JSON.parse(stdout, withoutEmptyVersions).deployment.resources ?? [],
      });
    }
    return history;
  } finally {
    project.remove();
  }
}

/** Independent scenarios share one stack, and one run for each step. */
export async function observeBoth(tools: PulumiTools, scenarios: string[], steps: Step[]) {
  const [pulumi, plinth] = await Promise.all([
    observe(tools, "pulumi", scenarios, steps),
    observe(tools, "plinth", scenarios, steps),
  ]);
  return { pulumi, plinth };
}

const nameOf = (urn: string) => urn.slice(urn.lastIndexOf("::") + 2);
const sorted = <T>(items: T[], key: (item: T) => string) => items.toSorted((a, b) => key(a).localeCompare(key(b)));

/** The part of a history that belongs to one scenario. Calls are in order for each resource. */
export function partOf(history: History, scenario: string, ignoredCalls: string[] = []) {
  const belongs = (name: string) => name.startsWith(`${scenario}.`);
  return history.map(({ succeeded, calls, resources }) => {
    const stack = resources.find(({ type }) => type === "pulumi:pulumi:Stack");
    return {
      succeeded,
      calls: sorted(
        calls.filter(({ name, call }) => belongs(name) && !ignoredCalls.includes(call)),
        ({ name }) => name,
      ),
      resources: sorted(resources.filter(({ urn }) => belongs(nameOf(urn))).map(essenceOf), ({ urn }) => urn),
      outputs: Object.entries(stack?.outputs ?? {}).filter(([name]) => belongs(name)),
    };
  });
}

/** For each step, the creates, updates and deletes of a scenario as they came: `delete b, create b`. */
export const sequenceOf = (history: History, scenario: string) =>
  history.map(({ calls }) =>
    changesOf(calls)
      .filter(({ name }) => name.startsWith(`${scenario}.`))
      .map(({ call, name }) => `${call} ${name.slice(scenario.length + 1)}`)
      .join(", "),
  );

/**
 * Leaves out times, source positions, providers' IDs and whatever is empty, and the options that only one of the tools
 * keeps a note of.
 */
function essenceOf(resource: Resource): Resource {
  const {
    created,
    modified,
    sourcePosition,
    aliases,
    plinth,
    replaceOnChanges,
    importID,
    id,
    provider,
    dependencies,
    ...rest
  } = resource;
  const isSet = ([, value]: [string, unknown]) => value && (typeof value !== "object" || Object.keys(value).length > 0);
  const essence = {
    ...rest,
    id: resource.type.startsWith("pulumi:providers:") ? undefined : id,
    provider: provider?.slice(0, provider.lastIndexOf("::")),
    dependencies: dependencies?.toSorted(),
    propertyDependencies: Object.fromEntries(Object.entries(resource.propertyDependencies ?? {}).filter(isSet)),
  };
  return Object.fromEntries(Object.entries(essence).filter(isSet));
}
