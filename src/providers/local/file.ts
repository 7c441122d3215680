import { unlinkSync } from "node:fs";
import { PlinthError } from "../../model/diagnostic.ts";
import { isUnknown } from "../../model/value.ts";
import { t } from "../../sdk/package/builder.ts";
import type { ResourceContext } from "../../sdk/package/context.ts";
import type { Values } from "../../sdk/package/infer.ts";
import { inspectFile, placeFile, removeDrafts, sha256Of, textOf } from "./file-content.ts";
import { describeEntry, LocalPath } from "./local-path.ts";
import { inPlace, madeParents, mode, observeMode, parseMode, path } from "./properties.ts";
import { readAsset } from "./read-asset.ts";
import { define, type Root } from "./root.ts";

const SOURCES = ["content", "contentBase64", "source"] as const;
const OWNER_ONLY = 0o600;

const inputs = {
  path,
  content: t.string().optional().alsoOutput().describe("The file's text, written as UTF-8."),
  contentBase64: t.string().check(checkBase64).optional().describe("The file's bytes, in base64."),
  source: t.asset().optional().describe("An asset whose bytes the file gets."),
  mode: mode.describe('Permissions in octal, such as "0644". Secret content gets "0600" by default.'),
  overwrite: t.boolean().optional().describe("Overwrite and delete the file even if something else has written it."),
};
type Inputs = Values<typeof inputs>;
type Context = ResourceContext<Root>;

export const file = define.resource({
  description: "A file on the machine that runs the deployment.",
  inputs,
  outputs: {
    sha256: t
      .string()
      .secretWith(...SOURCES)
      .describe("The SHA-256 of the content, in hex."),
    size: t
      .integer()
      .secretWith(...SOURCES)
      .describe("The length in bytes."),
    madeParents,
  },

  check(given, report) {
    const [first, second] = SOURCES.filter((name) => given[name] !== undefined);
    if (!first) report("content", "is required, unless there is `contentBase64` or `source`");
    if (second) report(second, `cannot be given together with \`${first}\``);
  },

  async plan(proposal, context) {
    const { prior, changes } = proposal;
    if (isUnknown(proposal.inputs.path)) return { deleteBeforeReplace: true };
    const target = new LocalPath(proposal.inputs.path, context);
    const claim = target.claim();
    const stays = prior !== undefined && new LocalPath(prior.id, context).location === target.location;
    if (stays) {
      claim.ownedSha256 = prior.outputs.sha256;
      target.recallParents(prior.outputs.madeParents);
    }
    const amendment = { deleteBeforeReplace: stays, changes: stays ? inPlace(changes) : changes };
    if (!proposal.known) return amendment;

    const outputs = await fingerprint(proposal.inputs, context);
    // Bytes and assets are not copied into the inputs by a refresh, so their drift shows in the hash alone.
    if (stays && changes.length === 0 && prior.outputs.sha256 !== outputs.sha256)
      amendment.changes = [{ path: ["sha256"], before: prior.outputs.sha256, after: outputs.sha256 }];
    if (!prior || (stays && amendment.changes.length > 0))
      refuseIfOccupied(target, proposal.inputs, claim.ownedSha256, outputs.sha256);
    return { ...amendment, outputs };
  },

  async create(given, context) {
    const bytes = await bytesOf(given, context);
    const target = new LocalPath(given.path, context);
    const claim = target.claim();
    const result = write(target, given, bytes, claim.ownedSha256, context);
    claim.created = true;
    return result;
  },

  async update(given, prior, context) {
    const bytes = await bytesOf(given, context);
    return write(new LocalPath(given.path, context), given, bytes, prior.outputs.sha256, context);
  },

  read({ id, inputs: before, outputs }, context) {
    const target = new LocalPath(id, context);
    const stats = target.stat();
    if (!stats?.isFile()) return undefined;
    const contents = inspectFile(target.location);
    const edited = contents.sha256 !== outputs.sha256 && before.content !== undefined;
    return {
      inputs: {
        ...before,
        content: (edited ? textOf(contents) : undefined) ?? before.content,
        mode: observeMode(stats, before.mode),
      },
      outputs: { ...outputs, sha256: contents.sha256, size: contents.size },
    };
  },

  import({ id, inputs: given }, context) {
    const target = new LocalPath(id, context);
    const stats = target.stat();
    if (!stats) return undefined;
    if (!stats.isFile()) throw new PlinthError(`${target.label} is ${describeEntry(stats)}, not a file`);
    const contents = inspectFile(target.location);
    const { sha256, size, bytes } = contents;
    const text = given.contentBase64 === undefined ? textOf(contents) : undefined;
    const source = given.source?.hash === sha256 ? given.source : undefined;
    const found = source
      ? { source }
      : text !== undefined
        ? { content: text }
        : { contentBase64: bytes?.toString("base64") };
    const samePath = typeof given.path === "string" && new LocalPath(given.path, context).location === target.location;
    return {
      id: target.id,
      inputs: {
        ...found,
        path: samePath ? given.path : target.id,
        mode: observeMode(stats, given.mode),
        overwrite: given.overwrite,
      },
      outputs: { sha256, size },
    };
  },

  delete({ id, inputs: before, outputs }, context) {
    const target = new LocalPath(id, context);
    if (target.inherited) return;
    const stats = target.stat();
    if (stats && (!stats.isFile() || (!before.overwrite && inspectFile(target.location).sha256 !== outputs.sha256))) {
      const what = stats.isFile() ? "has been changed by something else" : `is now ${describeEntry(stats)}`;
      return context.log.warn(
        `${target.label} ${what}, so it was left in place`,
        "Remove it yourself if it is not needed.",
      );
    }
    if (stats) unlinkSync(target.location);
    target.pruneParents(outputs.madeParents);
  },

  // A create starts only once its plan has found the path free, so a file with the planned content is the one it made.
  async recover(planned, context) {
    const target = new LocalPath(planned.path, context);
    removeDrafts(target.location);
    const stats = target.stat();
    // With `overwrite`, creating it again is right whatever happened.
    if (!stats || planned.overwrite) return "nothing";
    const outputs = await fingerprint(planned, context);
    return stats.isFile() && inspectFile(target.location).sha256 === outputs.sha256
      ? { id: target.id, outputs }
      : "unsure";
  },
});

function checkBase64(text: string): string | undefined {
  const digits = text.replace(/\s/g, "").replace(/={1,2}$/, "");
  return /[^\w+/-]/.test(digits) || digits.length % 4 === 1 ? "must be base64" : undefined;
}

async function bytesOf({ content, contentBase64, source }: Inputs, context: Context): Promise<Uint8Array> {
  if (source) return readAsset(source, context);
  return contentBase64 === undefined ? Buffer.from(content ?? "") : Buffer.from(contentBase64, "base64");
}

async function fingerprint(given: Inputs, context: Context): Promise<{ sha256: string; size: number }> {
  const bytes = await bytesOf(given, context);
  return { sha256: sha256Of(bytes), size: bytes.length };
}

/** Refuses to write over anything but the content that the resource is known to have put there. */
function refuseIfOccupied(target: LocalPath, given: Inputs, owned: string | undefined, wanted: string): void {
  const stats = target.stat();
  if (!stats) return;
  if (!stats.isFile() && !(stats.isSymbolicLink() && given.overwrite)) {
    const hint = stats.isSymbolicLink() ? "Remove it, or set `overwrite: true` to replace the link." : "Move it away.";
    target.refuse(`is ${describeEntry(stats)}`, hint);
  } else if (given.overwrite) {
    return;
  } else if (owned === undefined) {
    target.refuse(
      "already exists, and this resource did not make it",
      "Set `overwrite: true` to write over it, or adopt it with the `import` option. If the resource was renamed, give it an alias.",
    );
  } else if (![owned, wanted].includes(inspectFile(target.location).sha256)) {
    target.refuse(
      "has been changed by something else",
      "Run `plinth up --refresh` to see the change and undo it, or set `overwrite: true`.",
    );
  }
}

interface Written {
  readonly id: string;
  readonly outputs: { readonly sha256: string; readonly size: number; readonly madeParents: number };
}

function write(
  target: LocalPath,
  given: Inputs,
  bytes: Uint8Array,
  owned: string | undefined,
  context: Context,
): Written {
  const sha256 = sha256Of(bytes);
  refuseIfOccupied(target, given, owned, sha256);
  const made = target.makeParents();
  const fallback = SOURCES.some((name) => context.isSecret(name)) ? OWNER_ONLY : undefined;
  placeFile(target.location, bytes, given.mode ? parseMode(given.mode) : fallback, target.stat() !== undefined);
  return { id: target.id, outputs: { sha256, size: bytes.length, madeParents: made } };
}
