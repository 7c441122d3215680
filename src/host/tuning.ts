// Settings for Plinth's own processes. They are never applied to a process that uses Plinth as a library.
import { AsyncResource } from "node:async_hooks";

/** A setting of V8, beside its default. */
type Flag = readonly [tuned: string, usual: string];

/** A command that ends sooner gains nothing, and V8 refuses Node's own cached code once a flag has changed. */
const SHORT_COMMAND_MS = 250;
const LARGE_HEAP_BYTES = 128 << 20;

/**
 * A run spends its time in many functions and little in each. By default V8 optimises them all, which costs more than it
 * saves and takes a core from the providers. The flags differ between versions of V8, and these are Node 20's.
 */
const FOR_LONG_RUNS: readonly Flag[] = [
  ["--interrupt-budget=1000000", "--interrupt-budget=67584"],
  ["--semi-space-growth-factor=16", "--semi-space-growth-factor=2"],
];
/** By default the heap may grow to four times what is in use before it is collected. */
const FOR_LARGE_HEAPS: readonly Flag[] = [["--heap-growing-percent=30", "--heap-growing-percent=0"]];

/** Gives the function that puts V8's defaults back, without which the next process would refuse a code cache. */
export function tuneLongRuns(): () => void {
  const changed: Flag[] = [];
  const v8 = (): typeof import("node:v8") => process.getBuiltinModule("node:v8");
  const change = (flags: readonly Flag[]): void => {
    changed.push(...flags);
    for (const [tuned] of flags) v8().setFlagsFromString(tuned);
  };
  const timer = setInterval(() => {
    if (changed.length === 0) change(FOR_LONG_RUNS);
    if (v8().getHeapStatistics().used_heap_size < LARGE_HEAP_BYTES) return;
    change(FOR_LARGE_HEAPS);
    clearInterval(timer);
  }, SHORT_COMMAND_MS).unref();
  if (!process.versions.v8.startsWith("11.")) clearInterval(timer);
  return () => {
    for (const [, usual] of changed) v8().setFlagsFromString(usual);
  };
}

/**
 * Node's HTTP/2 client binds a callback for each request, and `bind` builds two deprecation wrappers that nothing reads.
 * That callback runs none of our code, so it needs no async context. Any other callback is bound as before.
 */
export function speedUpHttp2Requests(): void {
  const { prototype } = AsyncResource;
  const { bind } = prototype;
  prototype.bind = function (this: AsyncResource, ...args: Parameters<typeof bind>) {
    const [callback] = args;
    return callback?.name === "bound requestOnConnect" ? callback : bind.apply(this, args);
  } as typeof bind;
}
