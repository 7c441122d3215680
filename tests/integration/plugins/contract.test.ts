// The client and the server, back to back. The server runs here; the "plugin" only says where.
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { AssetValue } from "../../../src/model/value.ts";
import { type PluginServer, servePlugin } from "../../../src/protocols/pulumi/plugin-server/serve.ts";
import { localPackage } from "../../../src/providers/local/package.ts";
import { PluginProvider } from "../../../src/providers/pulumi/provider.ts";
import { providerContract } from "../../support/provider-contract.ts";

const host = { directory: mkdtempSync(join(tmpdir(), "plinth-served-")), environment: process.env };
afterAll(() => rmSync(host.directory, { recursive: true }));

class Served extends PluginProvider {
  #server: { current?: PluginServer };

  constructor(log) {
    const server: { current?: PluginServer } = {};
    const command = async () => {
      server.current = await servePlugin(localPackage(host).instantiate, { ...host, name: "local", log });
      return { command: "/bin/sh", args: ["-c", `echo ${server.current.port}; exec cat`] };
    };
    super({ ...host, name: "local", command }, log);
    this.#server = server;
  }

  override async close() {
    await super.close();
    await this.#server.current?.close();
  }
}

const open = () => ({
  identity: { name: "local", implementation: "pulumi" },
  shareable: false,
  instantiate: (log) => new Served(log),
});
const asset = (text: string) => new AssetValue({ text }, createHash("sha256").update(text).digest("hex"));

providerContract("a served resource with an asset", {
  open,
  type: "local:index:File",
  inputs: { path: "asset.txt", source: asset("first") },
  update: { source: asset("second") },
});

providerContract("a package served over Pulumi's protocol", {
  open,
  config: { root: "out" },
  type: "local:index:File",
  inputs: { path: "note.txt", content: "a distinctive text" },
  update: { content: "another text" },
  replace: { path: "moved.txt" },
  invalid: { contents: "misspelled" },
  secretInput: "content",
  seesDeletion: true,
  importId: ({ id }) => id,
  missingId: "nothing.txt",
});
