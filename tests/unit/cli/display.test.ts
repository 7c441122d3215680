import { afterEach, describe, expect, test, vi } from "vitest";
import { diagnosticLines } from "../../../src/cli/display/diagnostics.ts";
import { JsonDisplay } from "../../../src/cli/display/json-display.ts";
import { outputLines } from "../../../src/cli/display/summary.ts";
import { TextDisplay } from "../../../src/cli/display/text-display.ts";
import type { EngineEvent } from "../../../src/model/events.ts";
import { secretOf, UNKNOWN } from "../../../src/model/value.ts";
import { capture, ended, finished, run, started, step, style, summary } from "./events.ts";

afterEach(() => void vi.useRealTimers());

function show(events: EngineEvent[], options = {}, Kind: typeof TextDisplay | typeof JsonDisplay = TextDisplay) {
  const [out, err] = [capture(), capture()];
  const display = new Kind(out.channel, err.channel, {
    cwd: style.cwd,
    live: false,
    digest: false,
    now: () => 0,
    ...options,
  });
  for (const event of events) display.event(event);
  display.close();
  return { out: out.text, err: err.text };
}

const provider = step("same", "default", {
  type: "pulumi:providers:local",
  kind: "provider",
  internal: true,
  id: "p1",
});
const made = step("create", "new", {
  provider: provider.urn,
  inputs: { path: "a.txt", content: secretOf("hunter2"), size: 2n ** 60n, hash: UNKNOWN },
  source: { file: "/home/me/site/index.ts", line: 4 },
});
const replaced = step("replace", "logo", {
  deleteBeforeReplace: true,
  changes: [{ path: ["path"], before: "a", after: "b", replaces: true }],
});
const warning: EngineEvent = { type: "diagnostic", diagnostic: { severity: "warning", message: "take care" } };

describe("plain lines", () => {
  test("a preview gives the reason for each replacement, rename and undecided resource", () => {
    const steps = [
      made,
      replaced,
      step("same", "after", { renamedFrom: step("same", "before").urn }),
      step("undecided", "later", { reason: "its parent's inputs are unknown" }),
    ];
    const counts = { create: 1, replace: 1, undecided: 1, same: 1200 };
    expect(show([run(true), ...steps.map(finished), ended({ counts })]).out).toBe(`Previewing update of site/dev

   pulumi:pulumi:Stack "site-dev"
  +  local:index:File "new": create
  +- local:index:File "logo": replace
       because \`path\` changes
       the old one is deleted first
       ~ path: "a" => "b" (forces replacement)
  -> local:index:File "after": rename
       was local:index:File "before"
  ?  local:index:File "later": undecided
       because its parent's inputs are unknown

Resources: 1 to create, 1 to replace, 1 undecided, 1 to rename, 1,199 unchanged
`);
  });

  test("--diff gives the id of the object that is to be replaced", () => {
    const view = { ...replaced, priorId: "i-123" };
    expect(show([run(true), finished(view), ended()], { diff: true }).out).toContain("id: i-123");
  });

  test("--diff names the provider, even a default one, and lists the inputs", () => {
    expect(show([run(true), finished(made), ended()], { diff: true }).out).toContain(`"new": create
       provider: default (the default local provider)
       at index.ts:4
       + path: "a.txt"
       + content: [secret]
       + size: 1152921504606846976
       + hash: [unknown]
`);
  });

  test("an update prints each step as it happens, and does not repeat its preview's warnings", () => {
    const update = [
      run(false),
      warning,
      started(made),
      finished(made),
      ended({ preview: false, counts: { create: 1 } }),
    ];
    const { out, err } = show([run(true), warning, ended(), ...update]);
    expect(out).toContain(`Updating site/dev
+  local:index:File "new": creating
+  local:index:File "new": created (0.0s)

Resources: 1 created
Update succeeded in 1.2s.
`);
    expect(err.match(/take care/g)).toHaveLength(1);
  });

  test("an update prints a status once, and ends by naming what failed", () => {
    const status: EngineEvent = { type: "step-status", urn: made.urn, message: "waiting" };
    const steps: EngineEvent[] = [started(made), status, status, { type: "step-failed", step: made }];
    const { out } = show([run(false), ...steps, finished(replaced), ended({ preview: false, status: "failed" })]);
    expect(out.match(/waiting/g)).toHaveLength(1);
    expect(out).toMatch(/\n\n! {2}local:index:File "new": create failed\n\nUpdate failed after 1.2s.\n$/);
  });
});

test("on a terminal, a long hint is broken between sentences and never inside a command", () => {
  const command = `To allow it, run: plinth state unprotect ${"x".repeat(60)}`;
  const error = { severity: "error", message: "no", hint: `Nothing was changed. ${command}` } as const;
  expect(diagnosticLines(error, { ...style, columns: 80 })).toEqual([
    "error: no",
    "  Nothing was changed.",
    `  ${command}`,
  ]);
});

test("stack outputs are marked where they change, and a failed run shows none as removed", () => {
  const values = {
    priorOutputs: { same: 1, gone: 2, db: { port: 1 } },
    outputs: { same: 1, db: { port: 2 }, url: UNKNOWN },
  };
  const changes = ["  ~ db.port: 1 => 2", "  + url: [unknown]", "  - gone: 2"];
  expect(outputLines(summary(values), "brief", style)).toEqual(["Outputs:", ...changes]);
  expect(outputLines(summary({ ...values, preview: false }), "brief", style)).toEqual([
    "Outputs:",
    "    same: 1",
    ...changes,
  ]);
  expect(outputLines(summary({ ...values, status: "failed" }), "brief", style)).toEqual([]);
});

test("a diagnostic names the resource, the property, the line and the way out, each once", () => {
  const error = { severity: "error", urn: made.urn, path: ["mode"], source: made.source, hint: "Use 0644." } as const;
  expect(
    diagnosticLines({ ...error, message: "must be octal", detail: "at f (/home/me/site/lib.ts:2:1)" }, style),
  ).toEqual([
    'error: local:index:File "new", `mode`: must be octal',
    "  at index.ts:4",
    "    at f (lib.ts:2:1)",
    "  Use 0644.",
  ]);
  const message = 'local:index:File "new" has a bad `mode`';
  expect(diagnosticLines({ ...error, message }, style)[0]).toBe(`error: ${message}`);
});

test.each([
  ["plain lines", { diff: true }, TextDisplay],
  ["the tree", { live: true }, TextDisplay],
  ["JSON", {}, JsonDisplay],
])("no control character in a name, value or log reaches %s", (_, options, Kind) => {
  const text = "a\x1b[2J\x07\x9b\u202e\rb";
  const source = { file: text, line: 1 };
  const changes = [
    { path: [text], before: `${text}\n${text}`, after: `x\n${text}` },
    { path: ["b"], after: { [text]: [text] } },
  ];
  const view = step("update", text, { type: text, id: text, reason: text, source, changes });
  const events: EngineEvent[] = [
    { ...run(false), project: "site" },
    started(view),
    { type: "step-status", urn: view.urn, message: text },
    {
      type: "diagnostic",
      diagnostic: { severity: "error", urn: view.urn, path: [text], message: text, detail: text, hint: text, source },
    },
    finished(view),
    ended({ outputs: { [text]: text } }),
  ];
  const { out, err } = show(events, options, Kind);
  expect(out).toContain("u001b");
  expect((out + err).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
});

describe("on a terminal", () => {
  function live() {
    vi.useFakeTimers();
    const screen = capture({ isTTY: true, columns: 80, rows: 24 }, { NO_COLOR: "1" });
    const display = new TextDisplay(screen.channel, screen.channel, { cwd: "/", live: true, now: () => 0 });
    display.event(run(false));
    return { screen, display };
  }

  test("a burst of events is drawn once", () => {
    const { screen, display } = live();
    for (let index = 0; index < 1000; index++) display.event(finished(step("create", `file-${index}`)));
    vi.advanceTimersByTime(100);
    expect(screen.text.match(/steps done/g)).toHaveLength(1);
  });

  test("nothing is printed during a question, and nothing is lost", async () => {
    const { screen, display } = live();
    await display.paused(async () => {
      const before = screen.text;
      display.event({ type: "diagnostic", diagnostic: { severity: "info", message: "meanwhile" } });
      vi.advanceTimersByTime(1000);
      expect(screen.text).toBe(before);
    });
    expect(screen.text).toContain("meanwhile");
  });
});

describe("--json", () => {
  const preview = [
    run(true),
    warning,
    ...[provider, made, replaced].map(finished),
    ended({ counts: { create: 1, replace: 1 } }),
  ];

  test("a preview is one digest in Pulumi's shape, with exact integers and no secret", () => {
    expect(JSON.parse(show(preview, { digest: true }, JsonDisplay).out)).toMatchObject({
      steps: [
        {
          op: "create",
          urn: made.urn,
          provider: `${provider.urn}::p1`,
          newState: {
            inputs: { content: "[secret]", size: "1152921504606846976", hash: "04da6b54-80e4-46f7-96ec-b56ff0331ba9" },
          },
        },
        { op: "replace", replaceReasons: ["path"], detailedDiff: { path: { kind: "update-replace" } } },
      ],
      diagnostics: [{ severity: "warning", message: "warning: take care\n" }],
      duration: 1.2e9,
      changeSummary: { create: 1, replace: 1 },
    });
  });

  const lines = (events: EngineEvent[]) =>
    show(events, {}, JsonDisplay)
      .out.trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));

  test("an update is a numbered event a line, without its preview", () => {
    expect(lines([...preview, run(false), finished(replaced), ended({ preview: false })])).toMatchObject([
      { sequence: 0, preludeEvent: {} },
      { sequence: 1, resourcePreEvent: { metadata: { op: "replace", keys: ["path"] } } },
      { sequence: 2, resOutputsEvent: { metadata: { detailedDiff: { path: { diffKind: "update-replace" } } } } },
      { sequence: 3, summaryEvent: { isPreview: false, result: "succeeded", durationSeconds: 2 } },
      { sequence: 4, cancelEvent: {} },
    ]);
  });

  test("the preview's events are printed when no update follows", () => {
    expect(lines([run(true), ended({ status: "failed" })])[1].summaryEvent).toMatchObject({
      isPreview: true,
      result: "failed",
    });
  });
});

test("a piped update says every ten seconds what is still running, and repeats its errors at the end", () => {
  vi.useFakeTimers();
  const [out, err] = [capture(), capture()];
  const display = new TextDisplay(out.channel, err.channel, {
    cwd: style.cwd,
    live: false,
    digest: false,
    now: Date.now,
  });
  for (const event of [run(false), started(made)]) display.event(event);
  vi.advanceTimersByTime(25_000);
  expect(out.text.match(/creating \(.*\)/g)).toEqual(["creating (10s)", "creating (20s)"]);

  display.event({ type: "diagnostic", diagnostic: { severity: "error", message: "it was refused", urn: made.urn } });
  display.event(started(made));
  display.event(ended({ status: "failed", preview: false }));
  expect(out.text).toContain('"new": it was refused');
  expect(vi.getTimerCount()).toBe(0);
});

test("a Terraform resource's drift is named in one line, and shown in full with --diff", () => {
  const changes = [0, 1].map((index) => ({ path: ["ingress", index], before: undefined, after: "rule" }));
  const type = "hashicorp/aws:tf:aws_security_group";
  const events = [run(true), finished(step("refresh", "aws_security_group.a", { type, inputs: {}, changes })), ended()];
  expect(show(events).out).toMatch(/aws_security_group.a: drifted\n +in `ingress` \(see --diff\)\n/);
  expect(show(events, { diff: true }).out).toContain('+ ingress[1]: "rule"');
});
