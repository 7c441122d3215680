// Loads Pulumi's SDK before the process knows which run it is for.
import { createRequire, Module } from "node:module";
import { tryResolve } from "../../../host/typescript/native.ts";

/** From this release of version 3 on, the SDK is known to read the run's settings on first use, and not as it loads. */
const FIRST_MINOR = 125;

/** The TypeScript compiler and npm's installer are most of what the SDK loads, and it uses them only for closures. */
const SELDOM_USED = ["../../typescript-shim", "@npmcli/arborist"];

/** What is not loaded here, the SDK's `runner` loads itself, and reports if it cannot. */
export function preloadSdk(runner: string): void {
  // The runner's tracing has to be set up before gRPC is loaded.
  if (process.env.TRACEPARENT) return;
  const require = createRequire(runner);
  const loadedBefore = new Set(Object.keys(require.cache));
  if (tryPreload(require, runner)) return;
  Reflect.deleteProperty(globalThis, "globalStore");
  for (const file of Object.keys(require.cache)) if (!loadedBefore.has(file)) delete require.cache[file];
}

function tryPreload(require: NodeJS.Require, runner: string): boolean {
  try {
    const [major, minor = 0] = String(require("../../package.json").version).split(".").map(Number);
    if (major !== 3 || minor < FIRST_MINOR) return false;
    const withdrawals = SELDOM_USED.flatMap((name) => tryResolve(name, runner) ?? [])
      .filter((file) => !require.cache[file])
      .map((file) => loadOnFirstUse(require, file));
    require("../../index.js");
    if (tryResolve("./tracing", runner)) require("./tracing");
    for (const withdraw of withdrawals) withdraw();
    // Once the SDK has read its settings, it keeps them there.
    return !("globalStore" in globalThis);
  } catch {
    return false;
  }
}

/** Whoever imports the module, until the result is called, gets a namespace that loads it when a member is read. */
function loadOnFirstUse(require: NodeJS.Require, file: string): () => void {
  const withdraw = (): void => {
    if (require.cache[file] === placeholder) delete require.cache[file];
  };
  let real: Record<string | symbol, unknown> | undefined;
  const get = (_: object, member: string | symbol): unknown => {
    // This makes the SDK's compiled `import` keep the namespace, instead of copying its members.
    if (member === "__esModule") return true;
    withdraw();
    real ??= require(file) as NonNullable<typeof real>;
    return member === "default" && !real.__esModule ? real : real[member];
  };
  const placeholder = Object.assign(new Module(file), {
    filename: file,
    loaded: true,
    exports: new Proxy({}, { get }),
  });
  require.cache[file] = placeholder;
  return withdraw;
}
