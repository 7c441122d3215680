// Decides whether a release needs an upgrade, and shows what that does to its objects.
import { diffProperties, type PropertyChange } from "../../../model/diff.ts";
import { isMap, type Value, type ValueMap } from "../../../model/value.ts";
import { containsUnknown, rewrite } from "../../../model/value-walk.ts";
import type { Amendment, Proposal } from "../../../sdk/package/definition.ts";
import { type Document, parseDocuments } from "../manifests/parse.ts";
import { idOf, without } from "../object.ts";
import type { Context } from "../resource/record.ts";
import { hideChange, hideData } from "../secrecy.ts";
import { checksumOf, resolveChart } from "./chart.ts";
import type { Helm } from "./command.ts";
import { chartFlags, refuseTaken } from "./deploy.ts";
import { nameOf } from "./drift.ts";
import { findInstalled, hidingFiles, type LiveRelease, placeOf, valuesOf, withHelm } from "./record.ts";
import type { ReleaseInputs, releaseInputs, releaseOutputs, StoredRelease } from "./schema.ts";
import { hookOf, isTest, template } from "./template.ts";

type Proposed = Proposal<typeof releaseInputs, typeof releaseOutputs>;
type Amended = Amendment<typeof releaseInputs, typeof releaseOutputs>;

export async function planRelease(proposal: Proposed, context: Context): Promise<Amended> {
  const { prior } = proposal;
  const namespace = proposal.inputs.namespace || (await context.client.defaultNamespace());
  const changes = proposal.changes.filter(({ path }) => path[0] !== "namespace" && path[0] !== "compat");
  const before = prior && placeOf(prior).namespace;
  if (prior && before !== namespace) changes.push({ path: ["namespace"], before, after: namespace, replaces: true });
  const drift = proposal.ignoreChanges.includes("drift") ? [] : (prior?.outputs.drift ?? []);
  changes.push(...diffProperties({ drift }, { drift: [] }));
  const base = { inputs: { ...proposal.inputs, namespace }, outputs: { namespace }, ...(prior && { changes }) };
  if (!proposal.known || containsUnknown(namespace) || changes.some(({ replaces }) => replaces)) return base;

  const inputs = { ...proposal.inputs, namespace: String(namespace) };
  return withHelm(context, prior, async (helm) => {
    const unchanged = prior?.outputs.status?.status === "deployed" && !prior.unfinished && changes.length === 0;
    if (unchanged && !(await chartDiffers(inputs, prior, helm))) return base;
    const live = proposal.replacing === idOf(inputs) ? undefined : await findInstalled(helm, inputs);
    if (!prior && !proposal.replacing) refuseTaken(live, inputs, context);
    const objects = await objectChanges(inputs, prior && live, helm, context);
    const { version } = await resolveChart(inputs, helm);
    const old = prior?.outputs.version;
    if (old && old !== version && !changes.some(({ path }) => path[0] === "version"))
      changes.push({ path: ["version"], before: old, after: version });
    const hidden = context.isSecret("valueYamlFiles") || prior?.outputs.__secretFiles;
    const stated = prior ? changes : diffProperties({}, without(inputs as ValueMap, "compat"));
    const all = [...stated, ...(hidden ? objects.map(hideChange) : objects)];
    const action = unchanged && all.length === 0 ? "none" : "update";
    return { ...base, action, changes: all, isNew: !prior, outputs: { namespace, version } };
  });
}

async function chartDiffers(inputs: ReleaseInputs, { outputs }: StoredRelease, helm: Helm): Promise<boolean> {
  const checksum = await checksumOf(inputs, helm);
  if (checksum) return checksum !== outputs.__checksum;
  return inputs.version !== outputs.version && (await resolveChart(inputs, helm)).version !== outputs.version;
}

async function objectChanges(
  inputs: ReleaseInputs & { readonly namespace: string },
  live: LiveRelease | undefined,
  helm: Helm,
  context: Context,
): Promise<PropertyChange[]> {
  const { name, chart, namespace } = inputs;
  const values = await valuesOf(inputs, helm, live);
  const flags = { ...(await chartFlags(inputs, helm)), namespace, "is-upgrade": live?.status === "deployed" };
  const text = await template(helm, { name, chart, flags, values, facts: await context.client.facts() }).catch(
    (error) => Promise.reject(hidingFiles(error, values, context)),
  );
  const rendered = parseDocuments(text, { label: `the output of helm for ${chart}` });
  return diffProperties(byName(live?.documents ?? [], inputs), byName(rendered, inputs));
}

function byName(documents: readonly Document[], { disableWebhooks }: ReleaseInputs): ValueMap {
  const [objects, hooks]: [Record<string, Value>, Record<string, Value>] = [{}, {}];
  for (const document of documents) {
    const isHook = hookOf(document) !== undefined;
    if (!isMap(document.value) || isTest(document) || (isHook && disableWebhooks)) continue;
    (isHook ? hooks : objects)[nameOf(document.value)] = rewrite(document.value, hideData);
  }
  return { objects, hooks };
}
