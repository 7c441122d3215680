// Two runs race for one stack while PostgreSQL restarts under them.
import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { testProject, until } from "../../support/cli.ts";
import { DISK_CLOUD, objectsOf, resourcesOf, THINGS } from "../../support/disk-cloud.ts";
import { installPostgres, startPostgres } from "../../support/postgres.ts";

const folder = await installPostgres();
const RESTARTS = Number(process.env.RESTARTS ?? 3);
const UP = ["up", "--yes", "--skip-preview", "--lock-timeout", "10m"];

/** Each step of the cloud also notes, in the file `steps`, when it starts and ends and in which run. */
const LOGGED = DISK_CLOUD["cloud.ts"].replace(
  /export default definePackage\((.*)\);$/s,
  `import { appendFileSync } from "node:fs";
  const definition = $1;
  for (const name of ["create", "delete"]) {
    const step = definition.resources.Thing[name];
    definition.resources.Thing[name] = async (...args) => {
      appendFileSync(file("steps"), "start " + process.env.GENERATION + "\\n");
      await sleep(Math.random() * 400);
      return step(...args).finally(() => appendFileSync(file("steps"), "end " + process.env.GENERATION + "\\n"));
    };
  }
  export default definePackage(definition);`,
);

/** The same for each round on every machine. */
const chance = (round: number, what: string, below: number) =>
  createHash("sha256").update(`${round} ${what}`).digest().readUInt32BE() % below;

test.skipIf(!folder)(
  "no two runs have a step under way at once, and nothing is lost",
  { timeout: RESTARTS * 120_000 },
  async () => {
    const server = await startPostgres(folder!);
    onTestFinished(() => server.stop());
    const project = testProject({ ...DISK_CLOUD, "cloud.ts": LOGGED }, { PLINTH_BACKEND_URL: server.url });
    await project.ok(["stack", "init", "dev"]);
    const steps = () => project.read("steps").split("\n").filter(Boolean);
    let duringSteps = 0;

    for (let round = 0; round < RESTARTS; round++) {
      project.write({ steps: "", hold: "" });
      const runs = ["a", "b"].map((name) => project.start(UP, { env: { GENERATION: `${name}${round}` } }));
      // One has the lock and is held in its first creates, and the other is waiting for it.
      await until(() => runs.some(({ output, ended }) => ended || output.includes("waiting for the stack's lock")));
      const restartAt = chance(round, "point", 4 * THINGS);
      if (restartAt >= THINGS) rmSync(project.path("hold"));
      // Four steps start before the hold stops them, so most early points fall in a long create.
      const lines = restartAt >= THINGS ? restartAt : Math.min(restartAt, 4);
      await until(() => steps().length >= lines || runs.every(({ ended }) => ended));
      const seen = steps();
      if (seen.filter((line) => line.startsWith("start")).length * 2 > seen.length) duringSteps++;
      await server.restart(chance(round, "mode", 2) ? "fast" : "immediate", chance(round, "outage", 2000));
      await sleep(chance(round, "hold", 1000));
      rmSync(project.path("hold"), { force: true });

      const outcomes = await Promise.all(runs.map(({ done }) => done));
      expect(outcomes.map(({ code, output }) => (code === 0 ? "" : output))).toEqual(["", ""]);
      const turns = steps()
        .map((line) => line.split(" ")[1])
        .filter((run, index, all) => run !== all[index - 1]);
      expect(turns.sort()).toEqual([`a${round}`, `b${round}`]);
      const resources = await resourcesOf(project);
      expect([resources.length, resources.map(({ id }) => id).sort()]).toEqual([THINGS, objectsOf(project)]);
    }
    expect(duringSteps).toBeGreaterThan(0);
    if (process.env.RESTARTS) console.log(`${RESTARTS} restarts, ${duringSteps} of them with a step under way`);
  },
);
