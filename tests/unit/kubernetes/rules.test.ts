import { expect, test } from "vitest";
import { diffProperties } from "../../../src/model/diff.ts";
import { UNKNOWN, type ValueMap } from "../../../src/model/value.ts";
import { observedInputs } from "../../../src/providers/kubernetes/resource/drift.ts";
import { markByTable } from "../../../src/providers/kubernetes/resource/immutable.ts";
import { readinessOf } from "../../../src/providers/kubernetes/resource/readiness.ts";
import { parseWaitFor } from "../../../src/providers/kubernetes/resource/wait-for.ts";

const object = (type: string, spec: ValueMap, status: ValueMap) => {
  const [kind = "", apiVersion = "v1"] = type.split(" ");
  return { apiVersion, kind, metadata: { generation: 2 }, spec, status: { observedGeneration: 2, ...status } };
};
const has = (type: string, status: string, reason = "Why") => ({ conditions: [{ type, status, reason }] });
const all = { replicas: 2, updatedReplicas: 2, availableReplicas: 2, readyReplicas: 2 };
const crashed = { containerStatuses: [{ name: "c", state: { terminated: { exitCode: 3 } } }] };

test.each<[string, ValueMap, ValueMap, string]>([
  ["Deployment apps/v1", { replicas: 2 }, all, "ready"],
  ["Deployment apps/v1", { replicas: 0 }, {}, "ready"],
  [
    "Deployment apps/v1",
    { replicas: 2 },
    { ...all, observedGeneration: 1 },
    "waiting its controller has not seen the change yet",
  ],
  ["Deployment apps/v1", { replicas: 2 }, { ...all, replicas: 3 }, "waiting 1 old Pods have yet to stop"],
  [
    "Deployment apps/v1",
    {},
    has("Progressing", "False", "ProgressDeadlineExceeded"),
    "failed ProgressDeadlineExceeded",
  ],
  ["StatefulSet apps/v1", { replicas: 2 }, { ...all, updatedReplicas: 1 }, "waiting 1 of 2 Pods are up to date"],
  [
    "StatefulSet apps/v1",
    { replicas: 2, updateStrategy: { rollingUpdate: { partition: 1 } } },
    { ...all, updatedReplicas: 1 },
    "ready",
  ],
  [
    "DaemonSet apps/v1",
    {},
    { desiredNumberScheduled: 1, updatedNumberScheduled: 1 },
    "waiting 0 of 1 Pods are available",
  ],
  ["Job batch/v1", {}, { active: 1 }, "waiting 0 of 1 Pods are done"],
  ["Job batch/v1", {}, has("Complete", "True"), "ready"],
  ["Job batch/v1", {}, has("Failed", "True"), "failed Why"],
  ["Pod", {}, { phase: "Failed", ...crashed }, 'failed container "c" exited with code 3'],
  ["Pod", {}, has("PodScheduled", "False"), "waiting Why"],
  ["Pod", {}, { phase: "Succeeded" }, "ready"],
  ["Service", { type: "LoadBalancer" }, { loadBalancer: { ingress: [{ ip: "10.0.0.1" }] } }, "ready"],
  ["PersistentVolumeClaim", {}, { phase: "Pending" }, "waiting it is not bound to a volume yet"],
  ["CustomResourceDefinition apiextensions.k8s.io/v1", {}, has("NamesAccepted", "False"), "failed Why"],
  ["Thing example.com/v1", {}, {}, "ready"],
  ["Thing example.com/v1", {}, has("Ready", "False"), "waiting Why"],
  ["Thing example.com/v1", {}, has("Stalled", "True"), "failed Why"],
])("a %s with the spec %j and the status %j is: %s", (type, spec, status, expected) => {
  expect(Object.values(readinessOf(object(type, spec, status))).join(" ")).toBe(expected);
});

test.each([
  ["condition=synced", true],
  ["condition=Synced=False", false],
  ["jsonpath={.spec.size}=3", true],
  ["jsonpath={.spec.other}", false],
  ["jsonpath={.status.conditions[?(@.type=='Synced')].reason}=Why", true],
  ['["condition=Synced", "jsonpath={.status.conditions[1]}"]', false],
])("waitFor %s holds: %s", (text, expected) => {
  const live = object("Thing example.com/v1", { size: 3 }, has("Synced", "True"));
  expect(parseWaitFor(text).every(({ holds }) => holds(live))).toBe(expected);
});

test("a waitFor that cannot be read is refused", () => {
  for (const text of ["Ready", "jsonpath={..a}", "[oops"]) expect(() => parseWaitFor(text)).toThrow("cannot be read");
});

test("an injected list item is not drift, but an item added to an atomic list is", () => {
  const given = { containers: [{ name: "a", cpu: 0.5 }], subjects: [{ name: "me" }] };
  const seen = { ...given, containers: [{ name: "a", cpu: "500m" }] };
  const fieldsV1 = { "f:containers": { 'k:{"name":"a"}': { "f:cpu": {} } }, "f:subjects": {} };
  const subjects = [{ name: "me" }, { name: "them" }];
  const live = {
    metadata: { managedFields: [{ fieldsV1 }] },
    containers: [{ name: "sidecar" }, ...seen.containers],
    subjects,
  };
  expect(observedInputs(given, seen, live)).toEqual({ ...given, subjects });
});

test("without the server, an unknown that covers an immutable field replaces, and another does not", () => {
  const prior = { apiVersion: "apps/v1", kind: "Deployment", spec: { selector: { a: "1" }, replicas: 1 } };
  const replaces = (spec: ValueMap[string]) =>
    markByTable(diffProperties(prior, { ...prior, spec }), prior).some((change) => change.replaces);
  expect([replaces(UNKNOWN), replaces({ ...prior.spec, replicas: UNKNOWN })]).toEqual([true, false]);
});
