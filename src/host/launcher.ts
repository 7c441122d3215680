// The whole of each executable in dist/bin.
import { join } from "node:path";
import { requireCached } from "./code-cache.ts";
import { plinthHome } from "./home.ts";
import { guessProject } from "./project-guess.ts";
import { startSpareHost } from "./spare-host.ts";
import { speedUpHttp2Requests, tuneLongRuns } from "./tuning.ts";

// The build fills these in.
declare const ENTRY: string;
declare const BUNDLE: string;
declare const BUNDLE_HASH: string;

// npm only warns about `engines`, and an older Node would fail in the middle of a run.
const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 20)) {
  console.error(`error: Plinth needs Node 20.20 or later, and this is ${process.versions.node}`);
  process.exit(1);
}

const command = /^[a-z]{1,12}$/.exec(process.argv[2] ?? "")?.[0];
const project = ENTRY === "plinth" && (command === "up" || command === "preview") ? guessProject() : undefined;
if (project?.runtime === "plinth") startSpareHost(join(__dirname, "program-host.js"));

// Commands and kinds of project run different code, so each has a cache of its own.
const use = [ENTRY, command, project?.runtime, project?.isLocked && "locked"];
const name = [...use, BUNDLE_HASH, process.version, process.arch].filter(Boolean).join("-");
const cache = join(plinthHome(process.env), "cache", "code", name);
const bundle = requireCached(join(__dirname, "..", BUNDLE), cache);
const isOperation = ["up", "preview", "destroy", "refresh"].includes(command ?? "");
tuneLongRuns({ nodeMajor: major, isOperation, writeCache: bundle.writeCacheNow });
if (ENTRY !== "program-host") speedUpHttp2Requests();
(bundle.exports as Record<string, () => unknown>)[ENTRY]?.();
