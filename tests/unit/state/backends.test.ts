import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { folderBackend } from "../../../src/state/backends/folder.ts";
import { memoryBackend } from "../../../src/state/backends/memory.ts";
import { backendContract } from "../../support/backend-contract.ts";

backendContract("the memory backend", async () => memoryBackend());

backendContract("the folder backend", async () => {
  const folder = mkdtempSync(join(tmpdir(), "backend "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folderBackend(join(folder, "state"));
});
