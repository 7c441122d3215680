import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string): string => fileURLToPath(new URL(`./src/${path}`, import.meta.url));

const suite = (name: string, timeout: number) => ({
  extends: true as const,
  test: { name, include: [`tests/${name}/**/*.test.ts`], testTimeout: timeout, hookTimeout: timeout * 5 },
});

export default defineConfig({
  resolve: {
    alias: [
      { find: /^plinth$/, replacement: source("sdk/index.ts") },
      { find: /^plinth\/(api|testing)$/, replacement: source("$1/index.ts") },
      { find: /^plinth\/(local|kubernetes)$/, replacement: source("providers/$1/index.ts") },
    ],
  },
  test: {
    maxWorkers: 2,
    // So that a package which a test does not provide is an error, and never a download.
    env: { PLINTH_PROVIDER_REGISTRY: "off", PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true" },
    projects: [suite("unit", 60_000), suite("integration", 180_000), suite("heavy", 900_000)],
  },
});
