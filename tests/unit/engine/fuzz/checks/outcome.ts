// After a clean update, the cloud and the state are what the program says.
import assert from "node:assert/strict";
import { equivalent } from "../../../../../src/model/value-walk.ts";
import { holdsObject } from "../../../../../src/state/lifecycle.ts";
import { edgesOf, type ResourceRecord } from "../../../../../src/state/record.ts";
import { type ModelCloud, objectIdOf, sortRules } from "../../../../support/model-cloud.ts";
import { childUrn, type Placed } from "../names.ts";

export function checkOutcome(nodes: Placed[], records: readonly ResourceRecord[], cloud: ModelCloud, region: string) {
  for (const record of records) {
    assert(record.status === "live" && !record.tainted, `work is left over: ${record.urn}`);
    if (!holdsObject(record)) continue;
    const inputs = cloud.objects.get(objectIdOf(record)!)?.inputs;
    assert(
      inputs && equivalent(sortRules(inputs), sortRules(record.inputs)),
      `an object is not as its record says: ${record.urn}`,
    );
  }

  const nodeOf = (id: string | undefined) => nodes.find((node) => node.id === id);
  const recordOf = (id: string | undefined) => records.find(({ urn }) => urn === nodeOf(id)?.urn);
  for (const node of nodes.filter(({ id }) => "tofm".includes(id[0]!))) {
    const record = node.id[0] === "m" ? records.find(({ urn }) => urn === childUrn(node)) : recordOf(node.id);
    const object = record && cloud.objects.get(objectIdOf(record)!);
    assert(object, `a resource has no object: ${node.name}`);

    const provider = nodeOf(node.lineage.map(({ refs }) => refs.provider ?? refs.providers).find(Boolean));
    const expectedRegion = provider
      ? (recordOf(provider.refs.region)?.id ?? provider.inputs?.region ?? "home")
      : region;
    assert.equal(object.region, expectedRegion, `an object is in the wrong region: ${node.name}`);

    const expected = { ...node.inputs, ...stampsOf(node) };
    for (const role of ["link", "fixedLink"] as const)
      if (node.refs[role]) expected[role] = recordOf(node.refs[role])!.id!;
    const ignored = node.options?.ignoreChanges?.map((path) => /^\w+/.exec(path)![0]) ?? [];
    const [wanted, actual] = [sortRules(expected), sortRules(object.inputs)];
    for (const name of Object.keys(wanted).filter(
      (each) => !ignored.includes(each) && !(each === "tags" && node.secret),
    ))
      assert.deepEqual(actual[name], wanted[name], `an input is not as the program says: ${name} of ${node.name}`);

    const edges = edgesOf(recordOf(node.id)!);
    for (const [role, id] of Object.entries(node.refs).filter(([role, id]) => role !== "apply" && id[0] === "t"))
      assert(edges.includes(recordOf(id)!.key), `an edge is missing: ${role} of ${node.name}`);
  }
}

function stampsOf({ id, existing, lineage }: Placed): Record<string, boolean | string> {
  const stampers =
    existing || "of".includes(id[0]!)
      ? []
      : lineage.filter(({ transform }) => transform && transform !== "deleteFirst");
  return Object.fromEntries(stampers.map(({ id, transform }) => [`${transform}-${id}`, true]));
}
