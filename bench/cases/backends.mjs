// What a distant backend costs when resources take time, as real ones do.
import { folder, importTypeScript, interleave, plinth, scaled } from "../harness.mjs";

const LATENCY_MS = 20;

const project = (count) => ({
  "plinth.yaml": "name: backends\npackages:\n  slow: ./slow.ts\n",
  "slow.ts": `
    import { setTimeout as sleep } from "node:timers/promises";
    import { definePackage, t } from "plinth";
    export default definePackage({ name: "slow", resources: { Thing: { inputs: { payload: t.string() }, create: () => sleep(100) } } });`,
  "index.ts": `
    import slow from "./slow.ts";
    for (let i = 0; i < ${count}; i++) new slow.Thing("thing-" + i, { payload: String(i).padEnd(500, "x") });`,
});

export default async function* () {
  const { SHARED_STORES } = await importTypeScript("tests/support/shared-backends.ts");
  const { startRelay } = await importTypeScript("tests/support/tcp-relay.ts");
  const count = scaled(1000);
  const deploy = (env) => plinth(["up", "--yes", "--parallel", "32"], { cwd: folder(project(count)), env });

  for (const { name, start } of SHARED_STORES.filter(({ start }) => start)) {
    const store = await start();
    const relay = await startRelay(store.port, LATENCY_MS);
    try {
      const measured = await interleave({
        folder: () => deploy(),
        [name]: async () =>
          deploy({ ...store.environment, PLINTH_BACKEND_URL: (await store.newBackend())(relay.port) }),
      });
      yield {
        title: `Create ${count} resources of 100 ms each, ${name} ${LATENCY_MS} ms away`,
        measured,
        ratio: [name, "folder"],
        atMost: 2,
      };
    } finally {
      await relay.stop();
      await store.stop();
    }
  }
}
