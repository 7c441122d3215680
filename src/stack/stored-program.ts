import type { ImportSpec } from "../engine/operations/options.ts";
import type { Goal } from "../model/goal.ts";
import type { Program } from "../model/monitor.ts";
import { Selector } from "../model/selector.ts";
import { parseUrn, STACK_TYPE, type Urn } from "../model/urn.ts";
import { Ledger } from "../state/ledger.ts";
import { isCurrent } from "../state/lifecycle.ts";
import { isDefaultProviderRecord, type RecordKey, type ResourceRecord } from "../state/record.ts";
import { closure } from "../util/graph.ts";
import type { StackStorage } from "./storage.ts";

/** For an import that runs no program: declares the parents and providers that `specs` name, as the state has them. */
export function storedProgram(storage: StackStorage, specs: readonly ImportSpec[]): Program {
  return async (monitor) => {
    const ledger = new Ledger((await storage.state.read({ secrets: "open" })).records);
    const urns = ledger
      .all()
      .filter(isCurrent)
      .map(({ urn }) => urn);
    const selectors = new Set(specs.flatMap(({ parent, provider }) => [parent ?? [], provider ?? []].flat()));
    const named = [...selectors].flatMap((selector) => new Selector(selector).tryFind(urns));
    const declared = (key: RecordKey | undefined): Urn | undefined => {
      const record = ledger.tryGet(key);
      return record && record.type !== STACK_TYPE && !isDefaultProviderRecord(record) ? record.urn : undefined;
    };
    const needed = closure(named, (urn) => {
      const { parent, provider } = ledger.current(urn) ?? {};
      return [parent, provider].flatMap((key) => declared(key) ?? []);
    });
    for (const record of ledger.ordered())
      if (isCurrent(record) && needed.has(record.urn) && declared(record.key))
        await monitor.register(goalOf(record, declared));
  };
}

function goalOf(record: ResourceRecord, declared: (key: RecordKey | undefined) => Urn | undefined): Goal {
  const { type, inputs, protect } = record;
  const { version, pluginDownloadURL, parameterization } =
    record.package?.implementation === "pulumi" ? record.package : {};
  const id = record.kind === "external" ? record.id : undefined;
  return {
    kind: record.kind === "component" ? "component" : "custom",
    type,
    name: parseUrn(record.urn).name,
    parent: declared(record.parent),
    inputs,
    options: { id, protect, provider: declared(record.provider), version, pluginDownloadURL, parameterization },
  };
}
