// The whole of each executable in dist/bin.
import { join } from "node:path";
import { requireCached } from "./code-cache.ts";
import { plinthHome } from "./home.ts";

// The build fills these in.
declare const ENTRY: string;
declare const BUNDLE_HASH: string;

// Commands run different code, so each has a cache of its own.
const command = /^[a-z]{1,12}$/.exec(process.argv[2] ?? "")?.[0];
const name = [ENTRY, command, BUNDLE_HASH, process.version, process.arch].filter(Boolean).join("-");
const cache = join(plinthHome(process.env), "cache", "code", name);
const entries = requireCached(join(__dirname, "..", "bundle.cjs"), cache) as Record<string, () => unknown>;
entries[ENTRY]?.();
