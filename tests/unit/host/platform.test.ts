import { expect, onTestFinished, test, vi } from "vitest";
import { findPlugin } from "../../../src/packages/pulumi/find.ts";
import { installExact } from "../../../src/packages/terraform/pins.ts";
import { openBackend } from "../../../src/stack/backends.ts";

test("on Windows, a stack, a provider and a plugin all point to WSL", async () => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => platform.mockRestore());
  const environment = { PLINTH_PROVIDER_REGISTRY: "off", PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true" };
  const context = { directory: import.meta.dirname, environment, notify() {}, log() {} };
  const message = "Windows is not supported: use WSL";
  await expect(installExact("hashicorp/aws", "6.0.0", context)).rejects.toThrow(message);
  await expect(findPlugin({ name: "aws" }, context)).rejects.toThrow(message);
  await expect(openBackend(undefined, context as never)).rejects.toThrow(message);
});
