import { createRequire } from "node:module";

/** For each library that the build puts in dist/vendor, its file. The build fills it in. */
const VENDORED: Readonly<Record<string, string>> = {};

/** A library for code that cannot wait for `import()`. It loads on the first call. */
export function onFirstUse<T>(name: string): () => T {
  let library: T | undefined;
  return () => {
    library ??= createRequire(import.meta.url)(VENDORED[name] ?? name) as T;
    return library;
  };
}
