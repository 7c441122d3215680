import { CustomResource } from "plinth";
import { expect, it } from "vitest";
import { runUnderMonitor } from "../../../src/sdk/program.ts";
import { until } from "../../support/cli.ts";
import { recordingMonitor, run } from "./recording-monitor.ts";

const T = "test:index:Thing";

it("code that stands still says once what it waits for, and may yet go on", async () => {
  const { monitor, logs } = recordingMonitor();
  let release = (_: number) => {};
  const body = () => new Promise<number>((resolve) => (release = resolve));
  const result = runUnderMonitor(monitor, body, { patienceMs: 1, subject: { label: "the method m" } });
  await until(() => logs.length > 0);
  release(7);
  expect(await result).toBe(7);
  expect(logs).toMatchObject([{ severity: "info", message: "the method m is still waiting, and not for a provider" }]);
});

it("a resource from a timer that an inline program did not await is refused", async () => {
  let fire = () => {};
  let late: Promise<unknown> | undefined;
  const { goals } = await run(() => {
    late = new Promise<void>((resolve) => (fire = resolve)).then(() => new CustomResource(T, "late")).catch((e) => e);
  });
  fire();
  expect(await late).toMatchObject({ message: expect.stringContaining("declared after its program had ended") });
  expect(goals.size).toBe(0);
});
