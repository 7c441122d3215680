import type { Goal } from "../../model/goal.ts";
import type { Monitor } from "../../model/monitor.ts";
import type { Urn } from "../../model/urn.ts";

/**
 * The engine gives each construct its own view of the monitor, while a plugin expects one address for a whole run and
 * keeps connections and package references across calls. This is that one monitor: it finds the view for each request.
 */
export class MonitorRouter {
  readonly monitor: Monitor;
  readonly #expected = new Map<string, Monitor>();
  readonly #owners = new Map<Urn | undefined, Monitor>();

  constructor(first: Monitor) {
    const viewOf = (urn: Urn | undefined): Monitor => this.#owners.get(urn) ?? first;
    this.monitor = {
      run: first.run,
      register: async (goal) => {
        const view = (goal.kind === "component" && this.#expected.get(this.#keyOf(goal))) || viewOf(goal.parent);
        const registration = await view.register(goal);
        this.#owners.set(registration.urn, view);
        return registration;
      },
      registerOutputs: (urn, outputs) => viewOf(urn).registerOutputs(urn, outputs),
      getResource: (urn) => viewOf(urn).getResource(urn),
      invoke: (request) => viewOf(request.parent).invoke(request),
      call: (request) => viewOf(request.parent).call(request),
      schema: (name, choice) => first.schema(name, choice),
      addTransform: (transform) => first.addTransform(transform),
      addInvokeTransform: (transform) => first.addInvokeTransform(transform),
      markUndecided: (gap) => first.markUndecided(gap),
      log: (diagnostic) => viewOf(diagnostic.urn).log(diagnostic),
      status: (urn, message) => viewOf(urn).status(urn, message),
    };
  }

  /** While `work` runs, the registration of `goal` goes to `view`. */
  async expecting<T>(goal: Goal, view: Monitor, work: () => Promise<T>): Promise<T> {
    const key = this.#keyOf(goal);
    this.#expected.set(key, view);
    try {
      return await work();
    } finally {
      this.#expected.delete(key);
    }
  }

  #keyOf({ type, name, parent = this.monitor.run.stackUrn }: Goal): string {
    return JSON.stringify([type, name, parent]);
  }
}
