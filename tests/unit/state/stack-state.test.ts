import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { exportDeployment } from "../../../src/importers/pulumi/export.ts";
import { importDeployment } from "../../../src/importers/pulumi/import.ts";
import type { Diagnostic } from "../../../src/model/diagnostic.ts";
import { reveal } from "../../../src/model/secrecy.ts";
import { makeUrn } from "../../../src/model/urn.ts";
import { ResourceRef, secretOf, type ValueMap } from "../../../src/model/value.ts";
import { folderBackend } from "../../../src/state/backends/folder.ts";
import type { ResourceRecord } from "../../../src/state/record.ts";
import { Keyring } from "../../../src/state/secrets/keyring.ts";
import type { SizeLimits } from "../../../src/state/size.ts";
import { StackState } from "../../../src/state/stack-state.ts";

const record = (key: number, outputs: ValueMap = {}): ResourceRecord => {
  const type = "test:index:Group";
  return {
    key,
    urn: makeUrn({ stack: "dev", project: "demo", type, name: `r${key}` }),
    type,
    kind: "component",
    status: "live",
    inputs: {},
    outputs,
  };
};
const edit = { kind: "edit", result: "succeeded" } as const;
const writing = { operation: "test" };

async function newStack(environment: Record<string, string> = {}, limits?: SizeLimits) {
  const folder = mkdtempSync(join(tmpdir(), "state é "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const notices: Diagnostic[] = [];
  const store = folderBackend(join(folder, ".plinth")).stack("demo", "dev");
  const open = (more: Record<string, string | undefined> = {}) =>
    new StackState(
      store,
      new Keyring({
        environment: { PLINTH_HOME: join(folder, "home"), ...environment, ...more },
        notify: (notice) => notices.push(notice),
      }),
      undefined,
      limits,
    );
  const state = open();
  await state.create();
  /** As a run that is killed before it can fold its journal. */
  const journal = (...records: ResourceRecord[]) =>
    state.write(writing, async (writer) => {
      for (const each of records) writer.append({ put: [each] });
      await writer.flush();
    });
  const keys = async () => (await state.read({ secrets: "sealed" })).records.map(({ key }) => key);
  return { folder, state, open, journal, keys, notices, files: store.locations };
}

describe("a journal", () => {
  it("opens as a valid state when it is cut at any byte", async () => {
    const { journal, keys, files } = await newStack();
    await journal(record(1), { ...record(2, { text: "é" }), parent: 1 });
    const whole = readFileSync(files.journal);
    const seen = new Set<string>();
    for (let length = 0; length <= whole.length; length++) {
      writeFileSync(files.journal, whole.subarray(0, length));
      seen.add(String(await keys()));
    }
    expect([...seen]).toEqual(["", "1", "1,2"]);
  });

  it("is folded before the next run appends to it", async () => {
    const { journal, keys, files, state } = await newStack();
    await journal(record(1));
    appendFileSync(files.journal, '0123 {"put":[{"ke');
    await journal(record(2));
    expect([await keys(), (await state.store.history()).map(({ kind }) => kind)]).toEqual([[1, 2], ["recovery"]]);
  });

  it("is not applied twice if a crash left it beside the snapshot that holds it", async () => {
    const { journal, keys, files, state } = await newStack();
    await journal(record(1));
    const stale = readFileSync(files.journal);
    await state.write(writing, (writer) => writer.commit([], edit));
    writeFileSync(files.journal, stale);
    expect(await keys()).toEqual([]);
  });

  it("reports damage before its last line", async () => {
    const { journal, keys, files } = await newStack();
    await journal(record(1), record(2));
    writeFileSync(files.journal, readFileSync(files.journal, "utf8").replace("r1", "r7"));
    await expect(keys()).rejects.toThrow(/damaged: .*journal: line 2/);
  });

  it("grows by the same for a step however large the stack is", async () => {
    const sizes = [];
    for (const count of [1, 500]) {
      const { state, journal, files } = await newStack();
      await state.write(writing, (writer) =>
        writer.commit(
          Array.from({ length: count }, (_, key) => record(key + 1)),
          edit,
        ),
      );
      await journal(record(1000));
      sizes.push(statSync(files.journal).size);
    }
    expect(sizes[0]).toBe(sizes[1]);
  });
});

describe("a snapshot", () => {
  it.each([
    ["cut short", (text: string) => text.slice(0, -20), "not complete JSON"],
    ["emptied", () => "", "missing or empty"],
    ["altered", (text: string) => text.replace("r1", "r2"), "does not match its checksum"],
    ["from a later release", (text: string) => text.replace('"format":2', '"format":3'), "has format version 3"],
  ])("that is %s is refused and left as it is", async (_, damage, message) => {
    const { state, files } = await newStack();
    await state.write(writing, (writer) => writer.commit([record(1)], edit));
    const damaged = damage(readFileSync(files.snapshot, "utf8"));
    writeFileSync(files.snapshot, damaged);
    await expect(state.write(writing, async () => {})).rejects.toThrow(message);
    expect(readFileSync(files.snapshot, "utf8")).toBe(damaged);
  });

  it("that is damaged can be replaced from the history, and is kept", async () => {
    const { state, files, keys } = await newStack();
    await state.write(writing, (writer) => writer.commit([record(1)], edit));
    writeFileSync(files.snapshot, "garbage");
    const { records } = await state.readVersion(1, { secrets: "open" });
    await state.write({ ...writing, replaceDamaged: true }, (writer) => writer.commit(records, edit));
    expect(await keys()).toEqual([1]);
    expect(readdirSync(join(files.snapshot, "..")).filter((name) => name.includes("damaged"))).toHaveLength(1);
  });

  it("is not written if it is not valid", async () => {
    const { state } = await newStack();
    await expect(state.write(writing, (writer) => writer.commit([{ ...record(1), parent: 9 }], edit))).rejects.toThrow(
      "not valid",
    );
  });

  it("lies in a folder that git ignores", async () => {
    expect(readFileSync(join((await newStack()).folder, ".plinth/.gitignore"), "utf8")).toBe("*\n");
  });
});

describe("the limits on size", () => {
  const limits = { state: 10_000, journal: 5000, snapshot: 20_000 };
  const large = (key: number, bytes = 3000) => record(key, { text: "x".repeat(bytes) });

  it("fold a long journal in the middle of its run, and lose nothing", async () => {
    const { state, keys, files } = await newStack({}, limits);
    await state.write(writing, async (writer) => {
      for (const key of [1, 2, 3]) {
        writer.append({ put: [large(key)] });
        await writer.flush();
      }
    });
    expect(statSync(files.journal).size).toBeLessThan(limits.journal);
    expect([await keys(), (await state.store.history()).map(({ kind }) => kind)]).toEqual([[1, 2, 3], ["checkpoint"]]);
  });

  it("store a result past the limit, and then let a delete start but no create", async () => {
    const { journal, keys } = await newStack({}, limits);
    await journal(large(1, 12_000));
    await journal({ ...large(1, 12_000), status: "deleting" });
    await expect(journal({ ...large(2), status: "creating" })).rejects.toThrow("would grow to");
    expect(await keys()).toEqual([1]);
  });

  it("write no snapshot that could not be read", async () => {
    const { state, keys } = await newStack({}, limits);
    await expect(state.write(writing, (writer) => writer.commit([large(1, 30_000)], edit))).rejects.toThrow(
      "larger than",
    );
    expect(await keys()).toEqual([]);
  });
});

describe("secrets", () => {
  it("that a record repeats in its ID, outputs and errors are sealed, as are references to it", async () => {
    const { journal, open, state, files } = await newStack();
    const named = (key: number, type: string) => ({
      ...record(key),
      type,
      urn: makeUrn({ stack: "dev", project: "demo", type, name: "a" }),
    });
    const provider = {
      ...named(1, "pulumi:providers:test"),
      kind: "provider",
      id: "p",
      package: { name: "test", implementation: "module" },
    } as const;
    const thing: ResourceRecord = {
      ...named(2, "test:index:Thing"),
      ...{ kind: "custom", provider: 1, id: "user/canary-name", inputs: { name: secretOf("canary-name") } },
      outputs: { arn: "arn:canary-name", region: "home" },
      tainted: { operation: "create", errors: ["canary-name is not ready"] },
    };
    const user = record(3, { thing: new ResourceRef(thing.urn, thing.id) });
    await journal(provider, thing, user);
    expect(readFileSync(files.journal, "utf8")).not.toContain("canary");
    await state.write(writing, async () => {});
    expect(readFileSync(files.snapshot, "utf8")).not.toContain("canary");
    const [, opened, referrer] = (await open().read({ secrets: "open" })).records;
    expect([opened?.id, opened?.outputs, referrer?.outputs]).toEqual([thing.id, thing.outputs, user.outputs]);
    expect((await open().read({ secrets: "sealed" })).records[1]).toMatchObject({
      id: "[secret]",
      outputs: { region: "home" },
    });
  });

  const secret = record(1, { password: secretOf({ nested: secretOf("canary") }) });

  it("need no key until there is one, which is then made private and announced once", async () => {
    const { folder, journal, notices, open, files } = await newStack();
    await journal(record(2));
    expect(existsSync(join(folder, "home"))).toBe(false);
    await journal(secret);
    expect(readFileSync(files.journal, "utf8")).not.toContain("canary");
    expect(reveal((await open().read({ secrets: "open" })).records[1]!.outputs)).toEqual({
      password: { nested: "canary" },
    });
    expect([notices.length, statSync(join(folder, "home/keys/default.key")).mode & 0o777]).toEqual([1, 0o600]);
    await expect(open({ PLINTH_HOME: join(folder, "other") }).read({ secrets: "open" })).rejects.toThrow(
      "which is not in",
    );
  });

  it("under a passphrase are listed without it, and opened only with the right one", async () => {
    const { journal, open } = await newStack({ PULUMI_CONFIG_PASSPHRASE: "right" });
    await journal(secret);
    const without = open({ PULUMI_CONFIG_PASSPHRASE: undefined });
    expect((await without.read({ secrets: "sealed" })).records).toHaveLength(1);
    await expect(without.read({ secrets: "open" })).rejects.toThrow("none is set");
    await expect(open({ PLINTH_CONFIG_PASSPHRASE: "wrong" }).read({ secrets: "open" })).rejects.toThrow(
      "passphrase is incorrect",
    );
  });
});

it("opens a stored state of format 1, whole", async () => {
  const { folder, open } = await newStack();
  cpSync(new URL("../../fixtures/state/format-1", import.meta.url), join(folder, ".plinth/stacks/demo/dev"), {
    recursive: true,
  });
  const { records } = await open({ PLINTH_CONFIG_PASSPHRASE: "fixture" }).read({ secrets: "open" });
  const things = records.filter(({ kind }) => kind === "custom");
  expect(things.map(({ id, status }) => [id, status])).toEqual([
    ["a-1", "deposed"],
    ["b-2", "live"],
    ["a-3", "live"],
    [undefined, "creating"],
  ]);
  expect(reveal(things[1]!.inputs)).toEqual({ link: "a-1", password: "hunter2", big: 7227701560655103597n });
});

it("applies a recovery file of format 1", async () => {
  const { folder, open } = await newStack({ PLINTH_CONFIG_PASSPHRASE: "fixture" });
  const file = join(folder, "recovery.json");
  cpSync(new URL("../../fixtures/state/format-1/recovery.json", import.meta.url), file);
  await open().recover({ ...writing, file });
  const { records } = await open().read({ secrets: "open" });
  expect([reveal(records.at(-1)!.inputs).password, existsSync(file)]).toEqual(["hunter2", false]);
});

describe("format 2", () => {
  const fixtures = new URL("../../fixtures/state/format-2/", import.meta.url);
  // One keyring, since a passphrase takes a while to turn into a key.
  const keyring = new Keyring({ environment: { PLINTH_CONFIG_PASSPHRASE: "fixture" } });
  const ID = "user/hunter2-name";
  async function stored() {
    const { folder, state } = await newStack();
    cpSync(fixtures, join(folder, ".plinth/stacks/demo/dev"), { recursive: true });
    return new StackState(state.store, keyring).read({ secrets: "open" });
  }

  it("opens whole", async () => {
    const { records } = await stored();
    expect(records.slice(1)).toMatchObject([
      { kind: "provider", internal: true },
      { id: "a-1", status: "deposed", createBeforeDestroy: true },
      { id: ID, importId: ID, inputs: { big: 7227701560655103597n }, outputs: { arn: "arn:hunter2-name" } },
      { id: "a-2", inputs: { owner: { id: ID } }, tainted: { operation: "create", errors: ["not ready"] } },
      { id: undefined, status: "creating" },
    ]);
  });

  it("is exported with its secret IDs sealed and a warning, and imported whole", async () => {
    const [state, notices] = [await stored(), [] as Diagnostic[]];
    const text = JSON.stringify(await exportDeployment(state, { keyring, notify: (notice) => notices.push(notice) }));
    expect([text.includes("hunter2"), notices[0]?.hint]).toEqual([false, expect.stringContaining("--show-secrets")]);
    const essentials = (records: readonly ResourceRecord[]) =>
      records
        .map(({ id, importId, inputs, outputs, internal, createBeforeDestroy }) =>
          JSON.stringify([id, importId, inputs.owner, outputs, internal, createBeforeDestroy]),
        )
        .sort();
    expect(essentials((await importDeployment(text, keyring)).records)).toEqual(essentials(state.records));
  });

  it("has a recovery file that applies", async () => {
    const { folder, state } = await newStack();
    const file = join(folder, "recovery.json");
    cpSync(new URL("recovery.json", fixtures), file);
    const opened = new StackState(state.store, keyring);
    await opened.recover({ ...writing, file });
    expect((await opened.read({ secrets: "open" })).records.at(-1)?.id).toBe(ID);
  });
});
