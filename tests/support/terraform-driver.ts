// Drives a real Terraform provider at the Provider interface, and lets a test watch or falsify the calls.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decode, encode } from "@msgpack/msgpack";
import { onTestFinished } from "vitest";
import { type Diagnostic, isPlinthError } from "../../src/model/diagnostic.ts";
import type { CallContext, PlanRequest, PriorState } from "../../src/model/provider.ts";
import { makeUrn } from "../../src/model/urn.ts";
import type { ValueMap } from "../../src/model/value.ts";
import { type Client, type MethodName, startClient } from "../../src/protocols/terraform/client.ts";
import type { TerraformPackageOptions } from "../../src/providers/terraform/index.ts";
import { terraformProvider } from "../../src/providers/terraform/provider.ts";
import { mirroredProvider } from "./terraform.ts";

// biome-ignore lint/suspicious/noExplicitAny: tests reach into messages of every kind
type Loose = any;
type Tamper = (response: Loose, request: Loose) => Loose;

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "plinth-terraform-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const unpacked = (packed: Loose): Loose => decode(packed.msgpack, { useBigInt64: true });
export const packed = (value: unknown) => ({ msgpack: encode(value, { useBigInt64: true }), json: new Uint8Array() });
/** The same response, with some attributes of its state changed. */
export const withState = (response: Loose, changes: object) => ({
  ...response,
  state: packed({ ...unpacked(response.state), ...changes }),
});
export const errorDiagnostic = (summary: string) => ({ severity: 1, summary, detail: "", path: undefined });

/** What a call throws, as diagnostics. */
export async function failureOf(work: Promise<unknown>) {
  const error = await work.then(
    () => new Error("expected a failure"),
    (error) => error,
  );
  if (!isPlinthError(error)) throw error;
  return error;
}

export class Driver {
  readonly provider: ReturnType<typeof terraformProvider>;
  readonly directory: string;
  readonly calls: { name: MethodName; request: Loose }[] = [];
  readonly logged: Diagnostic[] = [];
  readonly tampers: Partial<Record<MethodName, Tamper>> = {};
  readonly context: CallContext;
  starts = 0;

  constructor(mirror: string, name: string, overrides: Partial<TerraformPackageOptions> = {}) {
    this.directory = overrides.directory ?? temporaryFolder();
    const options = {
      ...mirroredProvider(mirror, name),
      directory: this.directory,
      environment: { PATH: process.env.PATH },
      cacheDirectory: join(this.directory, "schemas"),
      ...overrides,
    };
    const start = async (): Promise<Client> => {
      this.starts++;
      const client = await startClient(options);
      const call: Client["call"] = async (method, request, signal) => {
        this.calls.push({ name: method, request });
        const response = await client.call(method, request, signal);
        return this.tampers[method]?.(response, request) ?? response;
      };
      return { ...client, call };
    };
    this.provider = terraformProvider({ options, start });
    const log = (diagnostic: Diagnostic) => void this.logged.push(diagnostic);
    this.context = { preview: false, signal: new AbortController().signal, log, status() {} };
    onTestFinished(() => this.provider.close());
  }

  static async configured(mirror: string, name: string, config: ValueMap = {}, overrides = {}) {
    const driver = new Driver(mirror, name, overrides);
    await driver.provider.configure(await driver.checkConfig(config), driver.context);
    return driver;
  }

  checkConfig(config: ValueMap) {
    return this.provider.checkConfig({ urn: this.subject("pulumi:providers:test").urn, config });
  }

  subject(type: string, name = "thing") {
    return { type, name, urn: makeUrn({ stack: "dev", project: "test", type, name }) };
  }

  request(type: string, inputs: ValueMap, prior?: PriorState, rest: Partial<PlanRequest> = {}): PlanRequest {
    return { ...this.subject(type), inputs, prior, ignoreChanges: [], seed: "abcdef01".repeat(8), ...rest };
  }

  plan(...args: Parameters<Driver["request"]>) {
    return this.provider.plan(this.request(...args), this.context);
  }

  async apply(...args: Parameters<Driver["request"]>) {
    return this.provider.apply(this.request(...args), await this.plan(...args), this.context);
  }

  read(type: string, prior: PriorState) {
    return this.provider.read({ ...this.subject(type), prior }, this.context);
  }

  import(type: string, id: string) {
    return this.provider.import({ ...this.subject(type), id, inputs: {}, purpose: "adopt" }, this.context);
  }

  delete(type: string, prior: PriorState) {
    return this.provider.delete({ ...this.subject(type), prior }, this.context);
  }

  invoke(token: string, args: ValueMap) {
    return this.provider.invoke(token, args, this.context);
  }

  /** The last request of a kind. */
  sent(name: MethodName) {
    return this.calls.findLast((call) => call.name === name)?.request;
  }

  /** The calls made since this was last asked. */
  takeCalls() {
    return this.calls.splice(0).map(({ name }) => name);
  }
}
