import { isRefusal } from "../cluster/api-error.ts";
import { groupKind, type Kind, textAt } from "../object.ts";
import type { Context } from "./record.ts";

/** For an object that is to be replaced. The cluster is asked, since a claim is often bound only after it was recorded. */
export async function warnOfLostData(kind: Kind, id: string, { client, log, signal }: Context): Promise<void> {
  const [namespace, name] = id.split("/");
  if (groupKind(kind) !== "PersistentVolumeClaim" || !name || client.renderFolder) return;
  const cluster = await client.cluster();
  const claim = await cluster.get({ ...kind, namespace, name }, signal);
  const volume = textAt(claim, "spec.volumeName");
  if (!volume || textAt(claim, "status.phase") !== "Bound") return;
  const live = await cluster
    .get({ apiVersion: "v1", kind: "PersistentVolume", name: volume }, signal)
    .catch((error) => {
      if (!isRefusal(error, 403)) throw error;
      return undefined;
    });
  const policy = textAt(live, "spec.persistentVolumeReclaimPolicy");
  const fate =
    policy === "Retain"
      ? "the data stays there, but the new claim does not get it"
      : `deleting the claim ${policy ? "deletes" : "may delete"} the data`;
  log.warn(
    `the claim that is replaced is bound to the volume ${JSON.stringify(volume)}: ${fate}`,
    "To keep the data, undo the change, or copy it to a new claim first. The option `protect` refuses such a replacement.",
  );
}
