import { expect, test } from "vitest";
import { cutEnd, cutMiddle, formatElapsed, printable, printableLines, widthOf } from "../../../src/cli/display/text.ts";
import { capture } from "./events.ts";

test.each([
  ["plain", 5],
  ["日本語", 6],
  ["e\u0301", 1],
  ["👩‍👩‍👧", 2],
  ["🇫🇷❤️", 4],
  ["├─ a", 4],
])("%s is %i columns wide", (text, width) => {
  expect(widthOf(text)).toBe(width);
});

test("cutting never splits a wide character or passes the width", () => {
  expect(cutEnd("日本語の名前", 6)).toBe("日本…");
  expect(cutMiddle("日本語の名前", 9)).toBe("日本…名前");
  expect(cutMiddle("bucket-for-logs-17", 9)).toBe("buck…s-17");
});

test("controls and direction marks are shown as escapes", () => {
  expect(printable("a\x1b]0;x\x07\x9b\u202e\n")).toBe("a\\u001b]0;x\\u0007\\u009b\\u202e\\n");
});

test("a log keeps its lines and tabs, and loses its colours", () => {
  expect(printableLines("\x1b[31mone\x1b[0m\r\n\ttwo\rx\n")).toEqual(["one", "\ttwo\\rx"]);
});

test("elapsed times get coarser as they grow", () => {
  expect([40, 9960, 59_600, 3_725_000].map(formatElapsed)).toEqual(["0.0s", "10s", "1m0s", "1h2m"]);
});

test.each([
  [true, {}, "auto", true],
  [true, { NO_COLOR: "1" }, "auto", false],
  [true, { NO_COLOR: "" }, "auto", true],
  [true, { TERM: "dumb" }, "auto", false],
  [true, {}, "never", false],
  [false, {}, "auto", false],
  [false, { NO_COLOR: "1" }, "always", true],
] as const)("on a terminal: %s, with %j and --color %s, colour is %s", (isTTY, environment, color, expected) => {
  const { channel } = capture({ isTTY }, environment);
  channel.color = color;
  expect(channel.paint("red", "x") !== "x").toBe(expected);
});
