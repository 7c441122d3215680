import { PlinthError } from "../model/diagnostic.ts";
import { Selector } from "../model/selector.ts";
import { isDefaultProvider, parseUrn, STACK_TYPE, type Urn } from "../model/urn.ts";
import type { ValueMap } from "../model/value.ts";
import { checkOptions } from "../stack/check-options.ts";
import { structuredValue } from "../stack/config-inputs.ts";
import { operate } from "../stack/operation.ts";
import type { ConfigInputs, LockOptions, MoveOptions, RevealOptions } from "../stack/options.ts";
import type { StoredResource } from "../stack/results.ts";
import type { StackStorage } from "../stack/storage.ts";
import { storedResources } from "../stack/stored-resources.ts";
import { launchProgram } from "../stack/tasks.ts";
import {
  deleteFromState,
  dismissPending,
  renameInState,
  type StateEdit,
  setProtection,
  setProvider,
  setProviderConfig,
  setTaint,
} from "../state/edits.ts";
import type { MergeConflict } from "../state/merge.ts";
import type { ResourceRecord } from "../state/record.ts";

export interface DeleteFromStateOptions extends LockOptions {
  /** Even if it is protected. */
  readonly force?: boolean;
  /** Also forget what depends on it, instead of refusing. */
  readonly targetDependents?: boolean;
  readonly confirm?: (urns: readonly Urn[]) => boolean | Promise<boolean>;
}

export interface RecoverOptions extends LockOptions {
  readonly file?: string;
  /** If the stack has been written to since the file was made, merge the two, record by record. */
  readonly force?: boolean;
}

/** Tie the selected resources to another `provider`, or change these settings of the selected provider. */
export type ProviderChange = { readonly provider: string } | { readonly config: ConfigInputs };

/** The object of an interrupted create exists and has this ID, or the operation did not happen. */
export type Settlement = { readonly importId: string } | { readonly dismiss: true };

const CONFLICTS: Readonly<Record<MergeConflict["kind"], { message: string; hint?: string }>> = {
  duplicate: {
    message: "both runs created it; the recovered run's copy is kept as deposed, and the next `plinth up` deletes it",
  },
  changed: {
    message: "both runs changed it; the later run's record is kept",
    hint: "Read its real state with: plinth refresh",
  },
  removed: {
    message: "one run removed it and the other changed it; its record is kept",
    hint: "Find out whether it exists with: plinth refresh",
  },
};

/** Edits to a stack's state that change no resource. Each takes the lock, and gives the URNs that it changed. */
export class StateEditor {
  readonly #storage: StackStorage;

  /** @internal */
  constructor(storage: StackStorage) {
    this.#storage = storage;
  }

  /** Stops tracking resources. */
  async delete(selector: string, options: DeleteFromStateOptions = {}): Promise<Urn[]> {
    checkOptions(options, ["force", "targetDependents", "confirm", "lockTimeoutMs"]);
    return this.#edit("delete", options, async (records) => {
      const edit = deleteFromState(records, [selector], options);
      if (!options.confirm || (await options.confirm(edit.affected))) return edit;
      throw new PlinthError("the edit was declined; nothing was changed");
    });
  }

  rename(selector: string, name: string, options: LockOptions = {}): Promise<Urn[]> {
    return this.#edit("rename", options, (records) => renameInState(records, selector, name));
  }

  protect(selectors: readonly string[], options: LockOptions = {}): Promise<Urn[]> {
    return this.#edit("protect", options, (records) => setProtection(records, selectors, true));
  }

  unprotect(selectors: readonly string[], options: LockOptions = {}): Promise<Urn[]> {
    return this.#edit("unprotect", options, (records) => setProtection(records, selectors, false));
  }

  /** The next update replaces them. */
  taint(selectors: readonly string[], options: LockOptions = {}): Promise<Urn[]> {
    return this.#edit("taint", options, (records) => setTaint(records, selectors, true));
  }

  untaint(selectors: readonly string[], options: LockOptions = {}): Promise<Urn[]> {
    return this.#edit("untaint", options, (records) => setTaint(records, selectors, false));
  }

  /** Hands resources and their children to `STACK` or `PROJECT/STACK` in the same backend, and gives their URNs there. */
  async move(selectors: readonly string[], stack: string, options: MoveOptions = {}): Promise<Urn[]> {
    checkOptions(options, ["includeParents", "confirm", "lockTimeoutMs"]);
    return (await import("../stack/transfer.ts")).moveResources(this.#storage, selectors, stack, options);
  }

  setProvider(selector: string, change: ProviderChange & LockOptions): Promise<Urn[]> {
    return this.#edit("set-provider", change, (records) => {
      checkOptions(change, ["provider" in change ? "provider" : "config", "lockTimeoutMs"]);
      if ("provider" in change) return setProvider(records, [selector], change.provider);
      return setProviderConfig(records, selector, structuredValue(change.config, "`config`") as ValueMap);
    });
  }

  /** The resources whose operation was interrupted. */
  async pending({ showSecrets }: RevealOptions = {}): Promise<StoredResource[]> {
    const { records } = await this.#storage.state.read({ secrets: showSecrets ? "open" : "sealed" });
    return storedResources(records).filter(({ pending }) => pending);
  }

  /** Importing runs the program, to find the resource's provider. */
  async settlePending(selector: string, resolution: Settlement & LockOptions): Promise<Urn[]> {
    checkOptions(resolution, ["importId" in resolution ? "importId" : "dismiss", "lockTimeoutMs"]);
    if (!("importId" in resolution))
      return this.#edit("pending", resolution, (records) => dismissPending(records, [selector]));

    const creates = (await this.pending()).filter(({ pending }) => pending === "create");
    const urn = new Selector(selector).findOne(creates.map((create) => create.urn));
    const resources = creates
      .filter((create) => create.urn === urn)
      .map(({ type, name, protect, parent, provider }) => ({
        ...{ type, name, protect, id: resolution.importId },
        parent: parent && parseUrn(parent).type !== STACK_TYPE ? parent : undefined,
        provider: provider && !isDefaultProvider(provider) ? provider : undefined,
      }));
    const task = { operation: "import", program: await launchProgram(this.#storage), resources } as const;
    await operate(this.#storage, task, { skipPreview: true, lockTimeoutMs: resolution.lockTimeoutMs });
    return [urn];
  }

  /**
   * Stores the results that a run had to leave in a recovery file: by default, this machine's file for the stack. Each
   * conflict of a merge is a warning for `onNotice`.
   */
  async recover(options: RecoverOptions = {}): Promise<void> {
    checkOptions(options, ["file", "force", "lockTimeoutMs"]);
    const { file, force } = options;
    const writeOptions = await this.#storage.writeOptions("state recover", options);
    const conflicts = await this.#storage.state.recover({ ...writeOptions, file, force });
    for (const { urn, kind } of conflicts)
      this.#storage.workspace.context.notify({ severity: "warning", urn, ...CONFLICTS[kind] });
  }

  #edit(
    command: string,
    { lockTimeoutMs }: LockOptions,
    change: (records: readonly ResourceRecord[]) => StateEdit | Promise<StateEdit>,
  ): Promise<Urn[]> {
    const message = `state ${command}`;
    return this.#storage.write(message, { lockTimeoutMs }, async (writer) => {
      const { records, affected } = await change(writer.state.records);
      if (affected.length > 0) await writer.commit(records, { kind: "edit", result: "succeeded", message });
      return [...affected];
    });
  }
}
