import { rmSync } from "node:fs";
import { afterAll } from "vitest";
import { localPackage } from "../../../src/providers/local/package.ts";
import { providerContract } from "../../support/provider-contract.ts";
import { temporaryFolder } from "./support.ts";

const directory = temporaryFolder();
afterAll(() => rmSync(directory, { recursive: true }));
const open = () => localPackage({ directory, environment: {} });
const onDisk = { open, seesDeletion: true, importId: ({ id }: { id: string }) => id, missingId: "missing" };

providerContract("local:index:File", {
  ...onDisk,
  type: "local:index:File",
  inputs: { path: "site/index.html", content: "the first content" },
  update: { content: "the second" },
  replace: { path: "other.html" },
  invalid: { mode: "rw" },
  secretInput: "content",
});

providerContract("local:index:Directory", {
  ...onDisk,
  config: { root: "out" },
  type: "local:index:Directory",
  inputs: { path: "a-hidden-name" },
  update: { mode: "0700" },
  replace: { path: "other" },
  invalid: { path: "../outside" },
  secretInput: "path",
});

providerContract("local:index:Password", {
  open,
  type: "local:index:Password",
  inputs: { length: 12 },
  replace: { length: 13 },
  invalid: { length: 0 },
});

providerContract("local:index:RandomId", {
  open,
  type: "local:index:RandomId",
  inputs: { prefix: "a-hidden-prefix" },
  replace: { keepers: { version: 2 } },
  secretInput: "prefix",
});
