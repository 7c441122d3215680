// Settings for Plinth's own processes. They are never applied to a process that uses Plinth as a library.
import { AsyncResource } from "node:async_hooks";

/** A process that ends sooner gains nothing. */
const SHORT_COMMAND_MS = 250;
/** An operation on a stack is tuned as soon as it has started its program. */
const OPERATION_START_MS = 30;
/** Once a flag has changed, V8 refuses the cached code of Node's own modules, so these are loaded first. */
const NEEDED_FOR_PROVIDERS = ["node:child_process", "node:crypto", "node:http2", "node:tls"];
/** A code cache has to be written before a flag changes, and should hold most of what a run needs. */
const CACHE_FILLING_MS = 5000;
const LARGE_HEAP_BYTES = 128 << 20;
/** By default the heap may grow to four times what is in use before it is collected. */
const FOR_LARGE_HEAPS = "--heap-growing-percent=30";

/**
 * A run spends its time in many functions and little in each. By default V8 optimises them all, which costs more than it
 * saves and takes a core from the providers. V8 complains of a flag that it does not know, so a version of Node that
 * has not been checked gets none.
 */
function flagsForLongRuns(nodeMajor: number): readonly string[] {
  if (nodeMajor === 20) return ["--interrupt-budget=1000000", "--semi-space-growth-factor=16"];
  return nodeMajor >= 22 && nodeMajor <= 26 ? ["--invocation-count-for-turbofan=40000"] : [];
}

interface Launch {
  readonly nodeMajor: number;
  /** The command runs an operation on a stack, such as `up`. */
  readonly isOperation: boolean;
  /** Present if this process has a code cache to write. */
  readonly writeCache: (() => void) | undefined;
}

export function tuneLongRuns({ nodeMajor, isOperation, writeCache }: Launch): void {
  const flags = flagsForLongRuns(nodeMajor);
  if (flags.length === 0) return;
  const start = (): void => {
    writeCache?.();
    if (isOperation) for (const name of NEEDED_FOR_PROVIDERS) process.getBuiltinModule(name);
    const { getHeapStatistics, setFlagsFromString } = process.getBuiltinModule("node:v8");
    for (const flag of flags) setFlagsFromString(flag);
    const watch = setInterval(() => {
      if (getHeapStatistics().used_heap_size < LARGE_HEAP_BYTES) return;
      setFlagsFromString(FOR_LARGE_HEAPS);
      clearInterval(watch);
    }, SHORT_COMMAND_MS).unref();
  };
  setTimeout(start, writeCache ? CACHE_FILLING_MS : isOperation ? OPERATION_START_MS : SHORT_COMMAND_MS).unref();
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
