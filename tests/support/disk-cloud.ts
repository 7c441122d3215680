// A project whose "cloud" is a folder, so that what really exists can be seen after the command is killed.
import { readdirSync } from "node:fs";
import { Stack } from "plinth/api";
import type { TestProject } from "./cli.ts";

/** It cannot tell what became of an interrupted create. While the file `hold` exists, a create waits once it has acted. */
const CLOUD = `
import { randomUUID } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { definePackage, t } from "plinth";

const file = (name) => new URL(name, import.meta.url);
const dawdle = () => sleep(Math.random() * 10);
export default definePackage({
  name: "cloud",
  resources: {
    Thing: {
      inputs: { name: t.string(), generation: t.string(), after: t.string().optional() },
      async create({ name }) {
        const id = name + "." + randomUUID();
        await dawdle();
        writeFileSync(file("objects/" + id), "");
        do await dawdle(); while (existsSync(file("hold")));
        return { id };
      },
      read: (prior) => (existsSync(file("objects/" + prior.id)) ? { inputs: prior.inputs } : undefined),
      async delete(prior) {
        await dawdle();
        rmSync(file("objects/" + prior.id), { force: true });
        await dawdle();
      },
    },
  },
});`;

export const THINGS = 12;

/** Four chains of three. A new GENERATION replaces everything, half of it by deleting first. */
export const DISK_CLOUD = {
  "plinth.yaml": "name: disk\npackages:\n  cloud: ./cloud.ts\n",
  "cloud.ts": CLOUD,
  "objects/.keep": "",
  "index.ts": `
    import cloud from "./cloud.ts";
    const made = [];
    for (let i = 0; i < ${THINGS}; i++) {
      const inputs = { name: "t" + i, generation: process.env.GENERATION ?? "0", after: made[i - 4]?.id };
      made.push(new cloud.Thing("t" + i, inputs, { deleteBeforeReplace: i % 2 === 0 }));
    }`,
};

export const objectsOf = (project: TestProject) =>
  readdirSync(project.path("objects"))
    .filter((name) => name !== ".keep")
    .sort();

export async function resourcesOf(project: TestProject) {
  const stack = await Stack.open({ cwd: project.dir, environment: project.env });
  const resources = await stack.resources().finally(() => stack.project.close());
  return resources.filter(({ type }) => type === "cloud:index:Thing");
}

/** The objects that the state neither tracks nor lists as an interrupted create. */
export async function untracked(project: TestProject) {
  const resources = await resourcesOf(project);
  const unmatched = objectsOf(project).filter((object) => !resources.some(({ id }) => id === object));
  const pending = resources.filter((each) => each.pending === "create").map(({ name }) => name);
  // Each interrupted create accounts for one object.
  return unmatched.filter(
    (object) => !pending.includes(object.split(".")[0]!) || !pending.splice(pending.indexOf(object.split(".")[0]!), 1),
  );
}
