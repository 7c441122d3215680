// A package's code runs in the engine's process. These hooks route what it does to that process (printing, exiting,
// stray errors) to its owner, which async context identifies. For all other code the process behaves as before.
import { AsyncLocalStorage } from "node:async_hooks";

export type StrayError = "uncaughtException" | "unhandledRejection";

export interface Owner {
  print(text: string): void;
  stray(kind: StrayError, error: unknown): void;
  exit(code: unknown): never;
}

const owners = new AsyncLocalStorage<Owner | undefined>();
let installed = false;

/** `owner` also gets whatever `work` starts: its timers, promises and connections. */
export function runOwned<T>(owner: Owner, work: () => T): T {
  if (!installed) install();
  installed = true;
  return owners.run(owner, work);
}

/** For calls from a package back into the engine, whose own output must reach the terminal. */
export function runUnowned<T>(work: () => T): T {
  return owners.run(undefined, work);
}

/** The same object, with each method run by {@link runUnowned}. */
export function unowned<T extends object>(target: T): T {
  return new Proxy(target, {
    get(_, name) {
      const member: unknown = Reflect.get(target, name);
      return typeof member === "function"
        ? (...args: unknown[]) => runUnowned(() => member.apply(target, args))
        : member;
    },
  });
}

const PASS: unique symbol = Symbol("pass");

function install(): void {
  for (const stream of [process.stdout, process.stderr]) {
    intercept(stream, "write", (owner, [chunk, ...rest]) => {
      owner.print(typeof chunk === "string" ? chunk : Buffer.from(chunk as Uint8Array).toString());
      const written = rest.at(-1);
      if (typeof written === "function") process.nextTick(written);
      return true;
    });
  }
  intercept(process, "exit", (owner, [code]) => owner.exit(code));
  // A listener would not do: the host's own listeners would still run, and Node's default would be off for everyone.
  intercept(process, "emit", (owner, [event, error]) => {
    if (event !== "uncaughtException" && event !== "unhandledRejection") return PASS;
    owner.stray(event, error);
    return true;
  });
}

function intercept(target: object, method: string, handle: (owner: Owner, args: unknown[]) => unknown): void {
  const original = Reflect.get(target, method) as (...args: unknown[]) => unknown;
  Reflect.set(target, method, function (this: unknown, ...args: unknown[]): unknown {
    const owner = owners.getStore();
    const result = owner ? runUnowned(() => handle(owner, args)) : PASS;
    return result === PASS ? original.apply(this, args) : result;
  });
}
