import type { Diagnostic, Severity } from "../../../model/diagnostic.ts";
import type { Urn } from "../../../model/urn.ts";
import { diagnosticText } from "../diagnostic-text.ts";
import { EngineDefinition, type LogRequest, type LogSeverity } from "../gen/engine.ts";
import { connect, type RpcClient } from "../rpc-client.ts";

const SEVERITIES: Record<Severity, LogSeverity> = { debug: "DEBUG", info: "INFO", warning: "WARNING", error: "ERROR" };

/** Shows messages through the engine that started the plugin. Without one, they go to `fallback`. */
export class EngineClient {
  readonly #fallback: (diagnostic: Diagnostic) => void;
  #rpc: RpcClient<typeof EngineDefinition> | undefined;
  #sent: Promise<unknown> = Promise.resolve();

  constructor(fallback: (diagnostic: Diagnostic) => void) {
    this.#fallback = fallback;
  }

  attach(address: string): void {
    this.close();
    this.#rpc = connect(EngineDefinition, address);
  }

  log(diagnostic: Diagnostic): void {
    const request = {
      severity: SEVERITIES[diagnostic.severity],
      message: diagnosticText(diagnostic),
      urn: diagnostic.urn,
    };
    this.#send(request, () => this.#fallback(diagnostic));
  }

  status(urn: Urn | undefined, message: string): void {
    this.#send({ severity: "INFO", message, urn, ephemeral: true }, () => {});
  }

  /** The engine may stop the plugin as soon as it has its answer, so messages have to arrive first. */
  async flush(): Promise<void> {
    await this.#sent;
  }

  close(): void {
    this.#rpc?.close();
    this.#rpc = undefined;
  }

  #send(request: Partial<LogRequest>, otherwise: () => void): void {
    this.#sent = this.#sent.then<unknown>(() => this.#rpc?.log(request) ?? otherwise()).catch(otherwise);
  }
}
