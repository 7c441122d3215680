import { constants } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { codeOf, messageOf, PlinthError } from "../model/diagnostic.ts";
import type { Session } from "./session.ts";

/** The text of a file, or of standard input if there is none or it is `-`. A byte order mark is dropped. */
export async function readInput(session: Session, file?: string): Promise<string> {
  const piped = file === undefined || file === "-";
  const name = piped ? "standard input" : file;
  let bytes: Uint8Array;
  try {
    bytes = await (piped ? buffer(session.stdin) : readWhole(resolve(session.cwd, file)));
    checkSize(bytes.length);
  } catch (error) {
    throw new PlinthError(`cannot read ${name}: ${codeOf(error) === "ENOENT" ? "no such file" : messageOf(error)}`);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new PlinthError(`${name} is not UTF-8 text`, { hint: "Save it as UTF-8, or encode binary data as base64." });
  }
}

async function readWhole(path: string): Promise<Buffer> {
  checkSize((await stat(path)).size);
  return readFile(path);
}

function checkSize(bytes: number): void {
  if (bytes > constants.MAX_STRING_LENGTH) throw new Error("it is larger than 512 MiB");
}

/** A value that was left off the command line, where the shell's history would keep it. */
export async function readValue(session: Session, key: string, hidden = false): Promise<string> {
  if (session.interactive) return session.require({ text: `Value for ${key}:`, hidden });
  const text = session.stdin.isTTY ? "" : await readInput(session);
  if (text === "") {
    throw new PlinthError(`no value was given for ${JSON.stringify(key)}`, {
      hint: 'Give it after the key, or pipe it in. An empty value is written "".',
    });
  }
  // The newline that `echo` or an editor adds is no part of a one-line value. A PEM file keeps its own.
  return text.replace(/^([^\r\n]*)\r?\n$/, "$1");
}
