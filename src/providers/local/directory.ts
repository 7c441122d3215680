import { chmodSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { PlinthError } from "../../model/diagnostic.ts";
import { isUnknown } from "../../model/value.ts";
import { t } from "../../sdk/package/builder.ts";
import { inPlace, madeParents, mode, observeMode, parseMode, path } from "./properties.ts";
import { define, isBelow } from "./root.ts";
import { describeEntry, removeIfEmpty, Spot } from "./spot.ts";

export const directory = define.resource({
  description: "A folder on the machine that runs the deployment.",
  inputs: {
    path,
    mode: mode.describe('Permissions in octal, such as "0755".'),
    allowExisting: t.boolean().optional().describe("Use a folder that is already there. It is then never deleted."),
    forceDestroy: t.boolean().optional().describe("Delete the folder with whatever is in it."),
  },
  outputs: { madeParents, borrowed: t.boolean().default(false).private() },

  plan({ inputs, prior, changes }, context) {
    if (isUnknown(inputs.path)) return { deleteBeforeReplace: true };
    const spot = new Spot(inputs.path, context);
    const claim = spot.claim();
    if (!prior) {
      checkWay(spot, inputs.allowExisting === undefined || inputs.allowExisting === false, claim.ownsFolder);
      return {};
    }
    if (new Spot(prior.id, context).location !== spot.location) return {};
    claim.ownsFolder = !prior.outputs.borrowed;
    spot.recallParents(prior.outputs.madeParents);
    return { deleteBeforeReplace: true, changes: inPlace(changes) };
  },

  create(inputs, context) {
    const spot = new Spot(inputs.path, context);
    const claim = spot.claim();
    checkWay(spot, !inputs.allowExisting, claim.ownsFolder);
    const borrowed = spot.stat() !== undefined && !spot.incidental && !claim.ownsFolder;
    const made = make(spot, inputs.mode);
    claim.created = true;
    return { id: spot.id, outputs: { madeParents: made, borrowed } };
  },

  update(inputs, prior, context) {
    const spot = new Spot(inputs.path, context);
    checkWay(spot, false, true);
    return { outputs: { madeParents: make(spot, inputs.mode), borrowed: prior.outputs.borrowed } };
  },

  read({ id, inputs }, context) {
    const stats = new Spot(id, context).stat();
    return stats?.isDirectory() ? { inputs: { ...inputs, mode: observeMode(stats, inputs.mode) } } : undefined;
  },

  import({ id, inputs }, context) {
    const spot = new Spot(id, context);
    const stats = spot.stat();
    if (!stats) return undefined;
    if (!stats.isDirectory()) throw new PlinthError(`${spot.label} is ${describeEntry(stats)}, not a folder`);
    const samePath = typeof inputs.path === "string" && new Spot(inputs.path, context).location === spot.location;
    return {
      id: spot.id,
      inputs: { ...inputs, path: samePath ? inputs.path : spot.id, mode: observeMode(stats, inputs.mode) },
    };
  },

  delete({ id, inputs, outputs }, context) {
    const spot = new Spot(id, context);
    if (outputs.borrowed || spot.inherited) return;
    const stats = spot.stat();
    if (stats && !stats.isDirectory())
      return context.log.warn(`${spot.label} is now ${describeEntry(stats)}, so it was left in place`);
    const holdsProject = spot.location === context.directory || isBelow(spot.location, context.directory);
    if (inputs.forceDestroy && !holdsProject && !spot.holdsResources)
      rmSync(spot.location, { recursive: true, force: true });
    if (removeIfEmpty(spot.location)) return spot.pruneParents(outputs.madeParents);
    // Files that do not depend on the folder may be deleted after it. The last of them then takes it along.
    spot.incidental = true;
    spot.recallParents(outputs.madeParents);
    context.log.warn(
      `${spot.label} is not empty, so it stays for as long as anything is in it`,
      "To delete a folder with whatever is in it, deploy it with `forceDestroy: true`.",
    );
  },

  // A create starts only once its plan has found the way clear, so an empty folder is the one that it made.
  recover(inputs, context) {
    const spot = new Spot(inputs.path, context);
    const stats = spot.stat();
    if (!stats || inputs.allowExisting) return "nothing";
    if (!stats.isDirectory() || readdirSync(spot.location).length > 0) return "unsure";
    // The kill may have come before the mode was set.
    if (inputs.mode) chmodSync(spot.location, parseMode(inputs.mode));
    return { id: spot.id };
  },
});

function checkWay(spot: Spot, mustBeNew: boolean, owned: boolean | undefined): void {
  const stats = spot.stat();
  if (stats && !stats.isDirectory()) spot.refuse(`is ${describeEntry(stats)}`, "Move it away.");
  else if (stats && mustBeNew && !owned && !spot.incidental) {
    spot.refuse(
      "already exists, and this resource did not make it",
      "Set `allowExisting: true` to use it and never delete it, or adopt it with the `import` option.",
    );
  }
}

function make(spot: Spot, wanted: string | undefined): number {
  const made = spot.makeParents();
  const bits = wanted === undefined ? undefined : parseMode(wanted);
  if (!spot.stat()) mkdirSync(spot.location, { mode: bits });
  if (bits !== undefined) chmodSync(spot.location, bits);
  spot.incidental = false;
  return made;
}
