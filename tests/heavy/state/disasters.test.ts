import { readdirSync, rmSync, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { type TestProject, testProject, until } from "../../support/cli.ts";
import { DISK_CLOUD, objectsOf, resourcesOf, THINGS, untracked } from "../../support/disk-cloud.ts";
import { SHARED_STORES, type Store } from "../../support/shared-backends.ts";
import { startRelay } from "../../support/tcp-relay.ts";
import { Random } from "../../unit/engine/fuzz/random.ts";

/** For each backend. */
const KILLS = Number(process.env.KILLS ?? 6);
const UP = ["up", "--yes", "--skip-preview"];

const folder = { name: "a folder", start: async () => undefined };

for (const { name, start } of [folder, ...SHARED_STORES]) {
  describe.skipIf(!start)(`state in ${name}`, () => {
    let store: Store | undefined;
    beforeAll(async () => {
      store = await start!();
    });
    afterAll(() => store?.stop());

    async function newProject({ port, lease = "" }: { port?: number; lease?: string } = {}) {
      const url =
        store &&
        (await store.newBackend())(port) + (name === "S3" ? lease && `&lease=${lease}` : "&failover_timeout=15s");
      const project = testProject(DISK_CLOUD, { ...store?.environment, PLINTH_BACKEND_URL: url });
      await project.ok(["stack", "init", "dev"]);
      return project;
    }

    /** Starts an update, and waits until the first step of each chain has acted and is being held. */
    async function heldUpdate(project: TestProject) {
      project.write({ hold: "" });
      const running = project.start(UP);
      await running.reaches(() => objectsOf(project).length === 4);
      return { running, letGo: () => rmSync(project.path("hold")) };
    }

    async function expectWhole(project: TestProject) {
      const ids = (await resourcesOf(project)).map(({ id }) => id);
      expect([ids.length, ids.sort()]).toEqual([THINGS, objectsOf(project)]);
    }

    it("opens after kill -9 at any instant, with every object tracked or listed, and needs no unlock", {
      timeout: KILLS * 60_000,
    }, async () => {
      const project = await newProject();
      const random = new Random(name);
      let [kills, interrupted] = [0, 0];
      for (let round = 0; kills < KILLS; round++) {
        // A first deployment, a replacement of everything, and a destroy, in turn.
        const command = round % 3 === 2 ? ["destroy", "--yes", "--skip-preview"] : UP;
        const settings = { env: { GENERATION: String(round) } };
        const running = project.start(command, settings);
        let changesLeft = 1 + random.below(round % 3 === 1 ? 2 * THINGS : THINGS);
        const delay = random.below(30);
        const watcher = watch(project.path("objects"), (event) => {
          if (event === "rename" && --changesLeft === 0) setTimeout(() => running.child.kill("SIGKILL"), delay);
        });
        if ((await running.done).signal === "SIGKILL") kills++;
        watcher.close();

        expect(await untracked(project)).toEqual([]);
        const resources = await resourcesOf(project);
        if (resources.some(({ pending }) => pending)) interrupted++;
        // The user's part: look for what each interrupted create made, and clear it away.
        for (const object of objectsOf(project))
          if (!resources.some(({ id }) => id === object)) rmSync(project.path(`objects/${object}`));
        await project.ok(command === UP ? [...UP, "--retry-pending"] : command, settings);
        if (command === UP) await expectWhole(project);
        else expect([objectsOf(project), await resourcesOf(project)]).toEqual([[], []]);
      }
      expect(interrupted).toBeGreaterThan(0);
      if (process.env.KILLS) console.log(`${name}: ${kills} kills, ${interrupted} of them during an operation`);
    });

    it("has one writer when eight race for it", async () => {
      const project = await newProject();
      project.write({ hold: "" });
      const racers = Array.from({ length: 8 }, () => project.start(UP));
      await until(() => racers.filter(({ ended }) => ended).length >= 7);
      const [winner] = racers.filter(({ ended }) => !ended);
      await project.ok(["preview"]);
      const patient = project.start([...UP, "--lock-timeout", "10m", "--expect-no-changes"]);
      await patient.sees("waiting for the stack's lock");
      rmSync(project.path("hold"));

      for (const loser of racers.filter((racer) => racer !== winner))
        expect(loser.output).toMatch(/is locked by .*\(update, process \d+\) since/);
      expect([(await winner!.done).code, (await patient.done).code]).toEqual([0, 0]);
      await expectWhole(project);
    });

    it("lets a stopped holder that has lost the lock neither write nor start a step", async () => {
      const project = await newProject({ lease: "4s" });
      const { running, letGo } = await heldUpdate(project);
      running.child.kill("SIGSTOP");
      letGo();
      // Only S3 has a lease. Elsewhere a stopped process is alive, and keeps the lock until someone breaks it.
      if (name !== "S3") await project.ok(["cancel", "--yes"]);
      await project.ok(["state", "pending", "t0", "--dismiss", "--lock-timeout", "5m"]);
      const before = (await project.ok(["stack", "export"])).stdout.replace(/"time".*/, "");

      running.child.kill("SIGCONT");
      const { code, output } = await running.done;
      expect([code, objectsOf(project).length]).toEqual([1, 4]);
      expect(output).toContain("no longer holds the stack's lock");
      expect((await project.ok(["stack", "export"])).stdout.replace(/"time".*/, "")).toBe(before);
      expect((await project.run(["state", "recover"])).stderr).toContain("has been written to since");
      await project.ok(["state", "recover", "--force"]);
      await project.ok(UP);
      await expectWhole(project);
    });

    it.runIf(name === "S3")("keeps its lease through a step that outlasts it", async () => {
      const project = await newProject({ lease: "8s" });
      const { running, letGo } = await heldUpdate(project);
      expect((await project.run([...UP, "--lock-timeout", "12s"])).stderr).toContain("is locked by");
      letGo();
      expect((await running.done).code).toBe(0);
    });

    describe.runIf(name !== folder.name)("that goes away during a run", () => {
      async function cutOff() {
        const relay = await startRelay(store!.port);
        onTestFinished(relay.stop);
        const project = await newProject({ port: relay.port });
        const { running, letGo } = await heldUpdate(project);
        relay.goDown();
        letGo();
        return { relay, project, running };
      }

      it("for a moment is waited for", async () => {
        const { relay, project, running } = await cutOff();
        await sleep(200);
        relay.comeBack();
        expect(await running.done).toMatchObject({ code: 0 });
        await expectWhole(project);
      });

      it("for good starts no more steps, and loses nothing", async () => {
        const { relay, project, running } = await cutOff();
        const { code, output } = await running.done;
        expect([code, objectsOf(project).length]).toEqual([1, 4]);
        expect(output).toContain("plinth state recover");

        relay.comeBack();
        expect((await project.run(UP)).stderr).toContain("plinth state recover");
        await project.ok(["state", "recover", "--lock-timeout", "1m"]);
        await project.ok(UP);
        await expectWhole(project);
        expect(readdirSync(join(project.home, "recovery"))).toEqual([]);
      });
    });
  });
}
