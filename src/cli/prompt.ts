import { createInterface } from "node:readline";
import { type Readable, Writable } from "node:stream";
import type { Interrupts } from "./interrupts.ts";
import type { Channel } from "./terminal.ts";

export interface Question {
  readonly text: string;
  /** Do not echo what is typed. */
  readonly hidden?: boolean;
}

/** Reads one line from the terminal. There is no answer after Ctrl-C, Ctrl-D or a signal. */
export function prompt(
  { text, hidden }: Question,
  input: Readable,
  channel: Channel,
  interrupts: Interrupts,
): Promise<string | undefined> {
  if (interrupts.signal.aborted || input.readableEnded) return Promise.resolve(undefined);
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : channel.stream;
  // This turns the terminal's echo off, so it comes before the question is shown.
  const reader = createInterface({ input, output, terminal: true, historySize: 0 });
  if (hidden) channel.write(`${text} `);

  return new Promise((resolve) => {
    let answer: string | undefined;
    const close = (): void => reader.close();
    interrupts.signal.addEventListener("abort", close);
    reader.on("SIGINT", () => {
      close();
      interrupts.request();
    });
    reader.on("error", close);
    reader.once("close", () => {
      interrupts.signal.removeEventListener("abort", close);
      if (hidden || answer === undefined) channel.write("\n");
      resolve(answer);
    });
    reader.question(`${text} `, (line) => {
      answer = line;
      close();
    });
  });
}
