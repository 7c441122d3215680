import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import type { Channel } from "../../host/grpc-channel.ts";
import type { Environment } from "../../host/installation.ts";
import { describeExit, type OwnedProcess, spawnOwned } from "../../host/owned-process.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { makeCredentials } from "./certificate.ts";
import { type LogOptions, loggerSettings, openProviderLog } from "./provider-log.ts";

export type Protocol = 5 | 6;

export interface LaunchOptions extends LogOptions {
  readonly executable: string;
}

export interface RunningPlugin {
  readonly protocol: Protocol;
  readonly channel: Channel;
  readonly process: OwnedProcess;
  /** How the process ended, once all its log has been read. */
  readonly ended: Promise<string>;
  /** The Go runtime's report of a crash, if there was one. The rest of a provider's log may hold secrets. */
  crashReport(): string | undefined;
}

const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const HANDSHAKE = /^1\|(\d+)\|(unix|tcp)\|(.+)\|(\w+)\|([^|]*)/;
const START_TIMEOUT_MS = 120_000;
const KEPT_OUTPUT = 4000;
/** A socket's whole path has to fit in about 100 bytes. */
const LONGEST_TEMPORARY_FOLDER = 60;

const SMALL_PROVIDER_BYTES = 48 << 20;

/** Starts a provider and connects to it with mutual TLS, on a socket in a private folder. */
export async function launch(options: LaunchOptions): Promise<RunningPlugin> {
  const copyLog = openProviderLog(options);
  const credentials = makeCredentials();
  const sockets = mkdtempSync(join(tmpdir().length > LONGEST_TEMPORARY_FOLDER ? "/tmp" : tmpdir(), "plinth-"));
  const process = spawnOwned(options.executable, [], {
    cwd: options.directory,
    stdio: ["ignore", "pipe", "pipe"],
    env: {
      ...collectorSettings(options.executable),
      ...options.environment,
      ...loggerSettings(options),
      TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE,
      PLUGIN_PROTOCOL_VERSIONS: "6,5",
      PLUGIN_CLIENT_CERT: credentials.cert,
      PLUGIN_UNIX_SOCKET_DIR: sockets,
    },
  });
  const log = watchLog(process);
  if (process.child.stderr) copyLog?.(process.child.stderr);
  const ended = new Promise((closed) => process.child.once("close", closed))
    .then(() => process.exited)
    .then((exit) => exit.error?.message ?? `it ${describeExit(exit)}`);
  try {
    // TLS and HTTP/2 load while the provider starts.
    const [line, { Channel }] = await Promise.all([firstLine(process, ended), import("../../host/grpc-channel.ts")]);
    const { protocol, endpoint, certificate } = parseHandshake(line);
    const channel = await Channel.open({ ...endpoint, ...credentials }, certificate);
    // What a provider prints goes to this stream, and it blocks once too much lies unread.
    channel.drain("/plugin.GRPCStdio/StreamStdio");
    return { protocol, channel, process, ended, crashReport: log.crash };
  } catch (error) {
    await process.stop(0);
    throw new PlinthError(`the provider ${options.address} did not start: ${messageOf(error)}`, {
      // It has been sent nothing yet, so its log holds no secret.
      detail: log.tail().trim() || undefined,
      hint: `Check that ${options.executable} is a Terraform provider built for this system.`,
    });
  } finally {
    // The connection outlives the socket's name, and so a forced kill leaves nothing behind.
    rmSync(sockets, { recursive: true, force: true });
  }
}

/**
 * A small provider has so small a heap that it spends a third of its time collecting it. A cloud's has none to spare.
 * The heap of many providers grows with each call, so the limit makes Go collect sooner again in a very large run.
 */
function collectorSettings(executable: string): Environment {
  const size = statSync(executable, { throwIfNoEntry: false })?.size ?? 0;
  return size < SMALL_PROVIDER_BYTES ? { GOGC: "400", GOMEMLIMIT: "1GiB" } : {};
}

function watchLog({ child }: OwnedProcess): { tail(): string; crash(): string | undefined } {
  let tail = "";
  let crash: string | undefined;
  child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
    const text = tail + chunk;
    tail = text.slice(-KEPT_OUTPUT);
    if (crash !== undefined) crash = (crash + chunk).slice(0, KEPT_OUTPUT);
    else crash = /^(?:panic|fatal error): .*/ms.exec(text)?.[0].slice(0, KEPT_OUTPUT);
  });
  return { tail: () => tail, crash: () => crash };
}

function firstLine({ child }: OwnedProcess, ended: Promise<string>): Promise<string> {
  let timer: NodeJS.Timeout;
  return new Promise<string>((resolve, reject) => {
    let text = "";
    const collect = (chunk: string): void => {
      text += chunk;
      if (!text.includes("\n") && text.length < KEPT_OUTPUT) return;
      child.stdout?.off("data", collect).resume();
      resolve(text.split("\n", 1)[0] ?? "");
    };
    child.stdout?.setEncoding("utf8").on("data", collect);
    void ended.then((how) => reject(new Error(how)));
    timer = setTimeout(() => reject(new Error(`it said nothing for ${START_TIMEOUT_MS / 1000} s`)), START_TIMEOUT_MS);
  }).finally(() => clearTimeout(timer));
}

function parseHandshake(line: string): { protocol: Protocol; endpoint: ConnectionOptions; certificate: Buffer } {
  const [, version, network, address = "", transport, encoded] = HANDSHAKE.exec(line.trim()) ?? [];
  if (!version) throw new Error(`it printed ${JSON.stringify(line.slice(0, 200))} in place of a handshake`);
  const protocol = Number(version);
  if ((protocol !== 5 && protocol !== 6) || transport !== "grpc") {
    throw new Error(`it speaks plugin protocol ${version} over ${transport}, and Plinth speaks 5 and 6 over grpc`);
  }
  if (!encoded) throw new Error("it does not offer mutual TLS");
  const certificate = Buffer.from(encoded, "base64");
  if (network === "unix") return { protocol, certificate, endpoint: { path: address } };
  const port = /^127\.0\.0\.1:(\d+)$/.exec(address)?.[1];
  if (!port) throw new Error(`it listens on ${address}, which is not the loopback address`);
  return { protocol, certificate, endpoint: { host: "127.0.0.1", port: Number(port) } };
}
