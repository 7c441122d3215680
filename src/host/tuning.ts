// Settings for Plinth's own processes. They are never applied to a process that uses Plinth as a library.
import { AsyncResource } from "node:async_hooks";

/** A command that ends sooner gains nothing, and V8 refuses Node's own cached code once a flag has changed. */
const SHORT_COMMAND_MS = 250;

/**
 * A run spends its time in many functions and little in each. By default V8 optimises them all, which costs more than it
 * saves and takes a core from the providers. Each flag stands beside V8's default. They differ between versions of V8.
 */
const FLAGS_BY_V8_VERSION: Readonly<Record<number, readonly (readonly [tuned: string, usual: string])[]>> = {
  11: [
    ["--interrupt-budget=1000000", "--interrupt-budget=67584"],
    ["--semi-space-growth-factor=16", "--semi-space-growth-factor=2"],
  ],
};

/** Gives the function that puts V8's defaults back, without which the next process would refuse a code cache. */
export function tuneLongRuns(): () => void {
  const flags = FLAGS_BY_V8_VERSION[Number.parseInt(process.versions.v8, 10)] ?? [];
  const set = (flag: string): void => process.getBuiltinModule("node:v8").setFlagsFromString(flag);
  let changed: typeof flags = [];
  setTimeout(() => {
    changed = flags;
    for (const [tuned] of flags) set(tuned);
  }, SHORT_COMMAND_MS).unref();
  return () => {
    for (const [, usual] of changed) set(usual);
  };
}

/**
 * Node's HTTP/2 client binds a callback for each request, and `bind` builds two deprecation wrappers that nothing reads.
 * That is a fifth of the cost of a call to a provider. Any other callback is bound as before.
 */
export function speedUpHttp2Requests(): void {
  const { prototype } = AsyncResource;
  const { bind } = prototype;
  prototype.bind = function (this: AsyncResource, ...args: Parameters<typeof bind>) {
    const [callback] = args;
    if (callback?.name !== "bound requestOnConnect") return bind.apply(this, args);
    return () => this.runInAsyncScope(callback);
  } as typeof bind;
}
