import { chmodSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { PlinthError } from "../../model/diagnostic.ts";
import { isUnknown } from "../../model/value.ts";
import { t } from "../../sdk/package/builder.ts";
import { describeEntry, LocalPath, removeIfEmpty } from "./local-path.ts";
import { inPlace, madeParents, mode, observeMode, parseMode, path } from "./properties.ts";
import { define, isBelow } from "./root.ts";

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
    const target = new LocalPath(inputs.path, context);
    const claim = target.claim();
    if (!prior) {
      refuseIfOccupied(target, inputs.allowExisting === undefined || inputs.allowExisting === false, claim.ownsFolder);
      return {};
    }
    if (new LocalPath(prior.id, context).location !== target.location) return {};
    claim.ownsFolder = !prior.outputs.borrowed;
    target.recallParents(prior.outputs.madeParents);
    return { deleteBeforeReplace: true, changes: inPlace(changes) };
  },

  create(inputs, context) {
    const target = new LocalPath(inputs.path, context);
    const claim = target.claim();
    refuseIfOccupied(target, !inputs.allowExisting, claim.ownsFolder);
    const borrowed = target.stat() !== undefined && !target.incidental && !claim.ownsFolder;
    const made = make(target, inputs.mode);
    claim.created = true;
    return { id: target.id, outputs: { madeParents: made, borrowed } };
  },

  update(inputs, prior, context) {
    const target = new LocalPath(inputs.path, context);
    refuseIfOccupied(target, false, true);
    return { outputs: { madeParents: make(target, inputs.mode), borrowed: prior.outputs.borrowed } };
  },

  read({ id, inputs }, context) {
    const stats = new LocalPath(id, context).stat();
    return stats?.isDirectory() ? { inputs: { ...inputs, mode: observeMode(stats, inputs.mode) } } : undefined;
  },

  import({ id, inputs }, context) {
    const target = new LocalPath(id, context);
    const stats = target.stat();
    if (!stats) return undefined;
    if (!stats.isDirectory()) throw new PlinthError(`${target.label} is ${describeEntry(stats)}, not a folder`);
    const samePath =
      typeof inputs.path === "string" && new LocalPath(inputs.path, context).location === target.location;
    return {
      id: target.id,
      inputs: { ...inputs, path: samePath ? inputs.path : target.id, mode: observeMode(stats, inputs.mode) },
    };
  },

  delete({ id, inputs, outputs }, context) {
    const target = new LocalPath(id, context);
    if (outputs.borrowed || target.inherited) return;
    const stats = target.stat();
    if (stats && !stats.isDirectory())
      return context.log.warn(`${target.label} is now ${describeEntry(stats)}, so it was left in place`);
    const holdsProject = target.location === context.directory || isBelow(target.location, context.directory);
    if (inputs.forceDestroy && !holdsProject && !target.holdsResources)
      rmSync(target.location, { recursive: true, force: true });
    if (removeIfEmpty(target.location)) return target.pruneParents(outputs.madeParents);
    // Files that do not depend on the folder may be deleted after it. The last of them then takes it along.
    target.incidental = true;
    target.recallParents(outputs.madeParents);
    context.log.warn(
      `${target.label} is not empty, so it stays for as long as anything is in it`,
      "To delete a folder with whatever is in it, deploy it with `forceDestroy: true`.",
    );
  },

  // A create starts only once its plan has found the path free, so an empty folder is the one that it made.
  recover(inputs, context) {
    const target = new LocalPath(inputs.path, context);
    const stats = target.stat();
    if (!stats || inputs.allowExisting) return "nothing";
    if (!stats.isDirectory() || readdirSync(target.location).length > 0) return "unsure";
    // The kill may have come before the mode was set.
    if (inputs.mode) chmodSync(target.location, parseMode(inputs.mode));
    return { id: target.id };
  },
});

function refuseIfOccupied(target: LocalPath, mustBeNew: boolean, owned: boolean | undefined): void {
  const stats = target.stat();
  if (stats && !stats.isDirectory()) target.refuse(`is ${describeEntry(stats)}`, "Move it away.");
  else if (stats && mustBeNew && !owned && !target.incidental) {
    target.refuse(
      "already exists, and this resource did not make it",
      "Set `allowExisting: true` to use it and never delete it, or adopt it with the `import` option.",
    );
  }
}

function make(target: LocalPath, wanted: string | undefined): number {
  const made = target.makeParents();
  const bits = wanted === undefined ? undefined : parseMode(wanted);
  if (!target.stat()) mkdirSync(target.location, { mode: bits });
  if (bits !== undefined) chmodSync(target.location, bits);
  target.incidental = false;
  return made;
}
