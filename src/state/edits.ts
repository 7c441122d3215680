import { PlinthError } from "../model/diagnostic.ts";
import { copySecretMarks } from "../model/secrecy.ts";
import { Selector } from "../model/selector.ts";
import { isNamedByAddress } from "../model/terraform.ts";
import { describeUrn, formatUrn, packageOf, parseUrn, STACK_TYPE, type Urn } from "../model/urn.ts";
import type { ValueMap } from "../model/value.ts";
import { Ledger } from "./ledger.ts";
import { cancelOperation, holdsObject, isCurrent, isDeposed, pendingOperation } from "./lifecycle.ts";
import type { ResourceRecord } from "./record.ts";
import { renameReferences } from "./rename.ts";

/** A change to a state that touches no provider. */
export interface StateEdit {
  readonly records: readonly ResourceRecord[];
  /** The resources that it was made to. */
  readonly affected: readonly Urn[];
}

type Records = readonly ResourceRecord[];

/** Every record, old copies too, of the resources that the selectors match. Each selector has to match something. */
export function select(records: Records, selectors: readonly string[]): ResourceRecord[] {
  const urns = new Set(selectors.flatMap((text) => new Selector(text).find(records.map(({ urn }) => urn))));
  return records.filter(({ urn }) => urns.has(urn));
}

function edit(records: Records, subjects: Records, change: (ledger: Ledger) => void): StateEdit {
  const ledger = new Ledger(records);
  change(ledger);
  return { records: ledger.ordered(), affected: [...new Set(subjects.map(({ urn }) => urn))] };
}

/** Forgets resources. Their objects stay. */
export function deleteFromState(
  records: Records,
  selectors: readonly string[],
  options: { readonly force?: boolean; readonly targetDependents?: boolean } = {},
): StateEdit {
  const named = new Set(select(records, selectors).map(({ key }) => key));
  const all = new Ledger(records).withDependents(named);
  const going = records.filter(({ key }) => all.has(key));
  const dependents = going.filter(({ key }) => !named.has(key));
  if (dependents.length > 0 && !options.targetDependents) {
    throw new PlinthError("other resources depend on what would be removed", {
      detail: dependents
        .slice(0, 20)
        .map(({ urn }) => urn)
        .join("\n"),
      hint: "Nothing was changed. To remove them from the state too, add --target-dependents.",
    });
  }
  const guarded = going.find(({ protect }) => protect);
  if (guarded && !options.force) {
    throw new PlinthError("it is protected", {
      urn: guarded.urn,
      hint: "Nothing was changed. To remove it anyway, add --force.",
    });
  }
  return edit(records, going, (ledger) => ledger.remove([...all]));
}

export function renameInState(records: Records, selector: string, name: string): StateEdit {
  const from = new Selector(selector).findOne(records.map(({ urn }) => urn));
  const to = formatUrn({ ...parseUrn(from), name });
  // An address also says what the parent and the type are, and a new name would change neither.
  if (isNamedByAddress(parseUrn(from).type)) {
    const hint = `Add a \`moved\` block with \`from = ${parseUrn(from).name}\` and \`to = ${name}\`, and run: plinth up`;
    throw new PlinthError("a Terraform address is changed in the configuration, not in the state", { hint });
  }
  if (name === "") throw new PlinthError("the new name is empty");
  if (parseUrn(from).type === STACK_TYPE) throw new PlinthError("the stack's own resource cannot be renamed");
  if (records.some(({ urn }) => urn === to)) throw new PlinthError(`the state already has ${describeUrn(to)}`);
  const rename = (urn: Urn): Urn => (urn === from ? to : urn);
  return {
    records: records.map((record) => ({ ...renameReferences(record, rename), urn: rename(record.urn) })),
    affected: [to],
  };
}

export function setProtection(records: Records, selectors: readonly string[], protect: boolean): StateEdit {
  // The stack and default providers come and go with the rest, and a program could not lift their protection.
  const subjects = select(records, selectors).filter(
    (record) => !isDeposed(record) && (!protect || record.parent !== undefined),
  );
  return edit(records, subjects, (ledger) =>
    ledger.apply({ put: subjects.map((record) => ({ ...record, protect: protect || undefined })) }),
  );
}

/** Says whether the next update is to replace the resources. A glob skips those that cannot be replaced. */
export function setTaint(records: Records, selectors: readonly string[], tainted: boolean): StateEdit {
  const subjects = selectors.flatMap((selector) => {
    const replaceable = select(records, [selector]).filter((record) => isCurrent(record) && holdsObject(record));
    if (replaceable.length > 0) return replaceable;
    throw new PlinthError(`${JSON.stringify(selector)} names nothing that a provider could replace`, {
      hint: "Nothing was changed. Components, providers and resources that are only read cannot be tainted.",
    });
  });
  const changed = subjects.filter(({ mustReplace = false }) => mustReplace !== tainted);
  return edit(records, changed, (ledger) =>
    ledger.apply({ put: changed.map((record) => ({ ...record, mustReplace: tainted || undefined })) }),
  );
}

/**
 * Says that another provider in the state reaches these resources. Selecting a provider means all that it serves, which
 * is how the resources of a removed provider get working credentials again.
 */
export function setProvider(records: Records, selectors: readonly string[], providerSelector: string): StateEdit {
  const providers = records.filter((record) => record.kind === "provider" && !isDeposed(record));
  const urn = new Selector(providerSelector).findOne(providers.map(({ urn }) => urn));
  const named = new Set<number | undefined>(select(records, selectors).map(({ key }) => key));
  const subjects = records.filter(
    ({ key, provider }) => provider !== undefined && (named.has(key) || named.has(provider)),
  );
  if (subjects.length === 0)
    throw new PlinthError("no provider serves what was selected", {
      hint: "Select resources, or the provider that serves them.",
    });

  return edit(records, subjects, (ledger) => {
    const provider = ledger.get(ledger.current(urn)?.key);
    const needed = ledger.withDependencies([provider.key]);
    for (const record of subjects) {
      if (packageOf(record.type) !== packageOf(provider.type))
        throw new PlinthError(`${describeUrn(urn)} is of another package`, { urn: record.urn });
      if (needed.has(record.key))
        throw new PlinthError(`${describeUrn(urn)} cannot serve a resource that it needs itself`, { urn: record.urn });
      ledger.put({ ...record, provider: provider.key });
    }
  });
}

/** Changes stored settings of a provider, old copies too, as for credentials that have expired. `null` removes one. */
export function setProviderConfig(records: Records, providerSelector: string, settings: ValueMap): StateEdit {
  const providers = records.filter(({ kind }) => kind === "provider");
  const urn = new Selector(providerSelector).findOne(providers.map(({ urn }) => urn));
  const subjects = providers.filter((record) => record.urn === urn);
  const reconfigure = (record: ResourceRecord): ResourceRecord => {
    // A credential that was secret stays so.
    const merged = Object.entries({ ...record.inputs, ...settings }).filter(([, value]) => value !== null);
    const config = copySecretMarks(Object.fromEntries(merged), record.inputs);
    return { ...record, inputs: config, outputs: config };
  };
  return edit(records, subjects, (ledger) => ledger.apply({ put: subjects.map(reconfigure) }));
}

/** Takes interrupted operations as not having happened. */
export function dismissPending(records: Records, selectors: readonly string[]): StateEdit {
  const subjects = select(records.filter(pendingOperation), selectors);
  return edit(records, subjects, (ledger) => {
    for (const record of subjects) dismissOperation(ledger, record);
  });
}

/** Takes a record's pending operation as not having happened. */
export function dismissOperation(ledger: Ledger, record: ResourceRecord): void {
  const restored = cancelOperation(record);
  if (restored) ledger.put(restored);
  else ledger.remove([record.key]);
}
