// The engine service, through which programs and plugins log.
import { type Diagnostic, PlinthError, type Severity } from "../../model/diagnostic.ts";
import { isUrn, type Urn } from "../../model/urn.ts";
import { splitMessage } from "./diagnostic-text.ts";
import { EngineDefinition, type LogSeverity } from "./gen/engine.ts";
import { type Binding, implement, type RpcServer, serve, type Transport } from "./rpc-server.ts";

/** The release of Pulumi whose protocol is spoken, for programs that require a version. */
const PULUMI_VERSION = "3.248.0";

export interface EngineSink {
  log(diagnostic: Diagnostic): void;
  status(urn: Urn, message: string): void;
  /** The stack's URN, where there is a run. */
  readonly rootUrn?: Urn;
}

const SEVERITIES: Record<LogSeverity, Severity> = {
  DEBUG: "debug",
  INFO: "info",
  WARNING: "warning",
  ERROR: "error",
  UNRECOGNIZED: "warning",
};

export function engineService(sink: EngineSink): Binding {
  return implement(EngineDefinition, {
    log: (request) => {
      const severity = SEVERITIES[request.severity];
      const urn = isUrn(request.urn) ? request.urn : undefined;
      const text = splitMessage(request.message.replace(/^(\r?\n)+/, "").trimEnd());
      if (request.ephemeral && severity === "info" && urn) sink.status(urn, text.message);
      else sink.log({ severity, ...text, ...(urn && { urn }) });
      return {};
    },
    getRootResource: () => ({ urn: sink.rootUrn }),
    // The root is always the stack.
    setRootResource: () => ({}),
    requirePulumiVersion: async ({ range }) => {
      const { default: semver } = await import("semver");
      if (semver.satisfies(PULUMI_VERSION, range)) return {};
      throw new PlinthError(`Pulumi ${range} is required, and Plinth speaks the protocol of Pulumi ${PULUMI_VERSION}`);
    },
  });
}

export function serveEngine(sink: EngineSink, transport: Transport): Promise<RpcServer> {
  return serve([engineService(sink)], transport);
}
