import type { ResourceState } from "../../model/provider.ts";
import type { Urn } from "../../model/urn.ts";
import { holdsObject } from "../../state/lifecycle.ts";
import type { RecordKey } from "../../state/record.ts";
import type { PreviewFindings } from "../plan/early-deletes.ts";
import type { PlannedStep } from "../plan/step.ts";
import type { ProviderInstance } from "../providers/instance.ts";

/** Records a run's replacements, deletes and reads. If the program plans ahead, its update gets those of the preview. */
export class Findings implements PreviewFindings {
  readonly replacements = new Map<RecordKey, string | undefined>();
  readonly deletes = new Map<RecordKey, string | undefined>();
  readonly undecided = new Set<RecordKey>();
  readonly reads = new Map<RecordKey, ResourceState | undefined>();
  readonly providers = new Map<Urn, ProviderInstance>();
  readonly #previewed: Pick<PreviewFindings, "reads"> | undefined;

  constructor(previewed: Pick<PreviewFindings, "reads"> | undefined) {
    this.#previewed = previewed;
  }

  note(step: PlannedStep): void {
    if (!step.prior || !holdsObject(step.prior)) return;
    const { key } = step.prior;
    const isReplaced = step.action === "delete" ? step.beforeReplace : step.op === "replace";
    if (isReplaced) this.replacements.set(key, step.reason);
    if (step.op === "undecided") this.undecided.add(key);
    // An uncounted delete is that of the old copy of a resource that this run has replaced.
    if (step.action === "delete" && (isReplaced || !(step.retained || step.uncounted)))
      this.deletes.set(key, step.retained ? step.reason : undefined);
  }

  /** A refresh's read. An update that has its preview's findings goes by what the user has seen. */
  async readOnce(key: RecordKey, read: () => Promise<ResourceState | undefined>): Promise<ResourceState | undefined> {
    if (this.#previewed?.reads.has(key)) return this.#previewed.reads.get(key);
    const state = await read();
    this.reads.set(key, state);
    return state;
  }
}
