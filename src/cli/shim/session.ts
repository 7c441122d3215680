import { resolve } from "node:path";
import type { Project, ProjectOptions } from "../../api/index.ts";
import { type BackendChoice, chooseBackend } from "../../api/shim/backend.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";
import type { Display } from "../display/display.ts";
import { Session } from "../session.ts";
import type { Channel, ColorChoice } from "../terminal.ts";
import type { Call } from "./arguments.ts";
import { EventLog } from "./event-log.ts";
import { inPulumisWords, PulumiDisplay } from "./output.ts";

/** One run of the stand-in. */
export class ShimSession extends Session {
  backend: BackendChoice = { url: undefined, pulumiBackends: [] };
  #call: Call | undefined;
  #eventLog: EventLog | undefined;

  async prepare(call: Call): Promise<void> {
    const { cwd, color, nonInteractive, eventLog } = call;
    this.#call = call;
    this.begin({ cwd, color: color as ColorChoice | undefined, nonInteractive }, "pulumi");
    if (eventLog !== undefined) this.#eventLog = new EventLog(eventLog, this.style);
    // The SDKs ask for the version in whatever folder they are in, where a project file may be broken.
    if (call.args[0] !== "version") this.backend = await chooseBackend(this.cwd, this.environment);
  }

  override get projectOptions(): ProjectOptions {
    const { PULUMI_STACK, PLINTH_STACK } = this.environment;
    const environment = { ...this.environment, PLINTH_STACK: PULUMI_STACK || PLINTH_STACK };
    return { ...super.projectOptions, environment, backendUrl: this.backend.url };
  }

  override async openProject(): Promise<Project> {
    const { openAsPulumi } = await import("../../api/shim/project.ts");
    const { client, configFile } = this.#call ?? {};
    const settings = { backend: this.backend, client, configFile: configFile && resolve(this.cwd, configFile) };
    return openAsPulumi({ ...this.projectOptions, cwd: this.cwd }, settings);
  }

  /** As with Pulumi, a run's diagnostics go to standard output: the SDKs search it for the kind of a program's failure. */
  override openDisplay(make: (out: Channel, err: Channel) => Display): Display {
    return new PulumiDisplay(make(this.out, this.#call?.json ? this.err : this.out), this.err, this.#eventLog);
  }

  override notice(diagnostic: Diagnostic): void {
    super.notice(inPulumisWords(diagnostic));
  }

  override exit(code: number): Promise<void> {
    this.#eventLog?.close();
    return super.exit(code);
  }
}
