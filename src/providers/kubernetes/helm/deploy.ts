// Installs, upgrades and uninstalls a release.
import { PlinthError } from "../../../model/diagnostic.ts";
import { tryParseJson } from "../../../model/json-text.ts";
import type { ApplyContext } from "../../../sdk/package/context.ts";
import type { Client } from "../client.ts";
import { toJson } from "../json.ts";
import { idOf } from "../object.ts";
import type { Context } from "../resource/record.ts";
import { checksumOf } from "./chart.ts";
import type { Flags, Helm } from "./command.ts";
import { findDrift } from "./drift.ts";
import {
  AUTHOR_LABEL,
  authorMark,
  findInstalled,
  findRelease,
  hidingFiles,
  isOurs,
  type LiveRelease,
  placeOf,
  type ReleaseState,
  stateOf,
  valuesOf,
  withHelm,
} from "./record.ts";
import type { ReleaseInputs, ReleaseOutputs, StoredRelease } from "./schema.ts";
import { sourceFlags } from "./template.ts";

const DEFAULT_TIMEOUT_SECONDS = 300;

export function deploy(
  inputs: ReleaseInputs,
  prior: StoredRelease | undefined,
  context: ApplyContext<Client, ReleaseOutputs>,
): Promise<ReleaseState> {
  return withHelm(context, prior, async (helm) => {
    if (!(await helm.isAtLeast(3, 17))) throw new PlinthError("a Release needs helm 3.17 or later");
    const place = { name: inputs.name, namespace: inputs.namespace || (await context.client.defaultNamespace()) };
    const found = await findRelease(helm, place);
    if (!prior) refuseTaken(found, inputs, context);
    const live = await withoutInterrupted(found, helm, context);
    const upgrades = live !== undefined && (await wasDeployed(live, helm));
    const values = await valuesOf(inputs, helm, upgrades ? live : undefined);
    const flags = {
      ...(await deployFlags(inputs, helm, context)),
      ...(upgrades ? await upgradeFlags(inputs, live, helm, context) : installFlags(inputs, live)),
      namespace: place.namespace,
      labels: `${AUTHOR_LABEL}=${authorMark(context, (live?.revision ?? 0) + 1)}`,
    };
    context.status(upgrades ? "upgrading the release" : "installing the release");
    try {
      await helm.run(upgrades ? "upgrade" : "install", flags, [inputs.name, inputs.chart], toJson(values));
    } catch (error) {
      // After a rollback, the stored inputs still describe the release.
      const left = await findInstalled(helm, place).catch(() => null);
      if (left === null) context.partial({ id: idOf(place) });
      else if (left && (prior ? left.status !== "deployed" : isOurs(left, context)))
        context.partial(await stateOf(left, undefined, context));
      throw hidingFiles(error, values, context);
    }
    context.partial({ id: idOf(place) });
    const deployed = await findInstalled(helm, place);
    if (!deployed) throw new PlinthError(`the release ${idOf(place)} was uninstalled while it was being deployed`);
    return stateOf(deployed, await checksumOf(inputs, helm), context);
  });
}

export function refuseTaken(live: LiveRelease | undefined, inputs: ReleaseInputs, context: Context): void {
  if (!live || live.status === "uninstalled") return;
  if (live.status !== "deployed" && isOurs(live, context)) return;
  if (live.status === "failed" && inputs.replace) return;
  throw new PlinthError(`the release ${idOf(live)} exists already`, {
    hint: `Adopt it with the option \`import: "${idOf(live)}"\`, or choose another name.`,
  });
}

/**
 * A helm that is killed leaves its revision pending, and helm then refuses every upgrade. Dropping that record deletes
 * none of the release's objects: they carry its name, so the next revision adopts them.
 */
async function withoutInterrupted(
  live: LiveRelease | undefined,
  helm: Helm,
  context: Context,
): Promise<LiveRelease | undefined> {
  if (!live?.status.startsWith("pending-")) return live;
  const { name, namespace, revision, status } = live;
  // The rollback after a failure has the labels of the revision that it goes back to.
  const cause = status === "pending-rollback" ? await findRelease(helm, live, revision - 1) : live;
  const driver = context.environment.HELM_DRIVER || "secret";
  if (!cause || cause.status === "deployed" || !isOurs(cause, context) || !/^(secret|configmap)s?$/.test(driver)) {
    throw new PlinthError(`revision ${revision} of the release ${idOf(live)} is ${status}`, {
      hint: "Another helm may be at work. If none is, end it with `helm rollback` or `helm uninstall`.",
    });
  }
  context.log.info(`revision ${revision} of the release was interrupted, and is deployed again`);
  const records = `/api/v1/namespaces/${namespace}/${driver.replace(/s?$/, "s")}`;
  const { connection } = await context.client.cluster();
  await connection.request(`${records}/sh.helm.release.v1.${name}.v${revision}`, { method: "DELETE" });
  return findRelease(helm, live);
}

/** Until one install has succeeded, the next try has to run the install hooks, which an upgrade would skip. */
async function wasDeployed({ name, namespace, status }: LiveRelease, helm: Helm): Promise<boolean> {
  if (status !== "failed") return status !== "uninstalled";
  const history = await helm.run("history", { namespace, output: "json" }, [name]);
  return (tryParseJson<{ status: string }[]>(history) ?? []).some((revision) => revision.status === "deployed");
}

/** The flags that decide what is rendered. */
export async function chartFlags(inputs: ReleaseInputs, helm: Helm): Promise<Flags> {
  return {
    ...(await sourceFlags(inputs, helm)),
    "dependency-update": inputs.dependencyUpdate,
    "post-renderer": inputs.postrender,
  };
}

async function deployFlags(inputs: ReleaseInputs, helm: Helm, context: Context): Promise<Flags> {
  const wait = inputs.atomic || !inputs.skipAwait;
  return {
    ...(await chartFlags(inputs, helm)),
    ...(await waitFlags(wait, inputs, helm, context)),
    [(await helm.isAtLeast(4)) ? "rollback-on-failure" : "atomic"]: inputs.atomic,
    "wait-for-jobs": wait && inputs.waitForJobs,
    description: inputs.description,
    "disable-openapi-validation": inputs.disableOpenapiValidation,
    "render-subchart-notes": inputs.renderSubchartNotes,
    "skip-crds": inputs.skipCrds,
    "take-ownership": inputs.takeOwnership,
  };
}

async function waitFlags(wait: boolean, inputs: Partial<ReleaseInputs>, helm: Helm, context: Context): Promise<Flags> {
  const seconds = inputs.timeout || Math.ceil((context.timeoutMs ?? 0) / 1000) || DEFAULT_TIMEOUT_SECONDS;
  return {
    wait: wait && ((await helm.isAtLeast(4)) ? "watcher" : true),
    timeout: `${seconds}s`,
    "no-hooks": inputs.disableWebhooks,
  };
}

function installFlags(inputs: ReleaseInputs, live: LiveRelease | undefined): Flags {
  return { "create-namespace": inputs.createNamespace, replace: live !== undefined };
}

async function upgradeFlags(inputs: ReleaseInputs, live: LiveRelease, helm: Helm, context: Context): Promise<Flags> {
  // An apply on the server fails on a field that kubectl has set. Helm's own merge overwrites it unasked.
  const drift = live.serverSide && !inputs.forceUpdate ? await findDrift(live, context) : [];
  if (drift.length > 0 && live.status === "deployed")
    context.log.warn(`the upgrade undoes what was done by hand: ${drift.join("; ")}`);
  return {
    "force-conflicts": drift.length > 0,
    // Otherwise helm takes no values to mean the old ones. Those that are to be kept are merged in already.
    "reset-values": true,
    "cleanup-on-fail": inputs.cleanupOnFail,
    "history-max": inputs.maxHistory,
    [(await helm.isAtLeast(4)) ? "force-replace" : "force"]: inputs.forceUpdate,
  };
}

export function uninstall(prior: StoredRelease, context: Context): Promise<void> {
  return withHelm(context, prior, async (helm) => {
    const { name, namespace } = placeOf(prior);
    // A release that is gone already is no failure.
    if (!(await findRelease(helm, { name, namespace }))) return;
    const flags = await waitFlags(!prior.inputs.skipAwait, prior.inputs, helm, context);
    context.status("uninstalling the release");
    const said = await helm.run("uninstall", { ...flags, namespace }, [name]);
    if (said.includes("were kept")) context.log.info(said.trim());
  });
}
