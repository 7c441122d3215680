import type { Duplex } from "node:stream";
import { type Diagnostic, diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";

/** Methods by name. Arguments and results must be plain JSON. */
type Methods<T> = { [Name in keyof T]: (...args: never[]) => unknown };

type Message =
  | { readonly method: string; readonly args: unknown[]; readonly id?: number }
  | { readonly id: number; readonly result?: unknown; readonly failure?: readonly Diagnostic[] };

/** A long burst is sent in parts, so that the other side can start on it. */
const MAX_BATCH = 256;
/** A write wakes the other process, which costs more than a message. With this many answers still owed, one can wait. */
const BACKLOG = 64;
const BACKLOG_DELAY_MS = 20;

/** Calls in both directions over one stream: a line of JSON for each message, and one write for many. */
export class Channel<Local extends Methods<Local>, Remote extends Methods<Remote>> {
  readonly #stream: Duplex;
  readonly #local: Local;
  readonly #awaited = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  #answering = 0;
  #whenAnswered: (() => void)[] = [];
  #batch: string[] = [];
  #soon: NodeJS.Immediate | undefined;
  #later: NodeJS.Timeout | undefined;
  #partialLine = "";
  #nextId = 0;
  #broken: PlinthError | undefined;

  /** `onFault` is told of a message that could not be read, or whose failure has nobody to go back to. */
  constructor(stream: Duplex, local: Local, onFault: (error: unknown) => void) {
    this.#stream = stream;
    this.#local = local;
    stream.setEncoding("utf8").on("data", (chunk: string) => {
      try {
        this.#receive(chunk);
      } catch (error) {
        onFault(error);
      }
    });
    // "close" follows, and whoever owns the other process knows better why.
    stream.on("error", () => {});
    stream.on("close", () => {
      this.#broken = new PlinthError("the program ended before it answered");
      for (const { reject } of this.#awaited.values()) reject(this.#broken);
    });
  }

  request<Name extends keyof Remote & string>(
    method: Name,
    ...args: Parameters<Remote[Name]>
  ): Promise<Awaited<ReturnType<Remote[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#broken) return reject(this.#broken);
      const id = this.#nextId++;
      this.#send({ id, method, args });
      this.#awaited.set(id, { resolve, reject });
    });
  }

  notify<Name extends keyof Remote & string>(method: Name, ...args: Parameters<Remote[Name]>): void {
    this.#send({ method, args });
  }

  /** Resolves when every request that has arrived is answered. */
  async answered(): Promise<void> {
    if (this.#answering > 0) await new Promise<void>((resolve) => this.#whenAnswered.push(resolve));
  }

  flush(): void {
    clearImmediate(this.#soon);
    clearTimeout(this.#later);
    this.#soon = this.#later = undefined;
    if (this.#batch.length > 0 && this.#stream.writable) this.#stream.write(`${this.#batch.join("\n")}\n`);
    this.#batch = [];
  }

  #send(message: Message): void {
    const count = this.#batch.push(JSON.stringify(message));
    const canWait = !("method" in message) && this.#answering > BACKLOG;
    if (count >= MAX_BATCH) this.flush();
    else if (canWait) this.#later ??= setTimeout(() => this.flush(), BACKLOG_DELAY_MS);
    else this.#soon ??= setImmediate(() => this.flush());
  }

  #receive(chunk: string): void {
    const lines = chunk.split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? "";
    for (const line of lines) this.#handle(JSON.parse(line) as Message);
  }

  #handle(message: Message): void {
    if (!("method" in message)) {
      const waiter = this.#awaited.get(message.id);
      this.#awaited.delete(message.id);
      if (message.failure) waiter?.reject(new PlinthError(message.failure));
      else waiter?.resolve(message.result);
      return;
    }
    const { id, method, args } = message;
    if (id === undefined) this.#call(method, args);
    else void this.#answer(id, method, args);
  }

  #call(method: string, args: unknown[]): unknown {
    return this.#local[method as keyof Local](...(args as never[]));
  }

  async #answer(id: number, method: string, args: unknown[]): Promise<void> {
    this.#answering++;
    try {
      // Emptied, so that a long wait does not keep the message in memory.
      this.#send({ id, result: await this.#call(method, args.splice(0)) });
    } catch (error) {
      this.#send({ id, failure: diagnosticsOf(error) });
    }
    if (--this.#answering === 0) for (const resolve of this.#whenAnswered.splice(0)) resolve();
  }
}
