// Enforces what docs/architecture.md says about imports: their directions between folders, and no cycles of values.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const base = ["model", "util", "host"];
const adapters = [...base, "sdk", "protocols"];
const belowPlan = ["engine/resolve", "engine/report", "engine/providers"];
const belowStack = [...adapters, "state", "engine", "providers", "runtimes", "project", "codegen", "packages"];

/** For each folder, the others that it may import. A rule for a sub-folder adds to the rule of the folder above it. */
const MAY_IMPORT = {
  util: [],
  model: ["util"],
  host: ["model", "util"],
  state: base,
  engine: ["model", "util", "state"],
  "engine/resolve": [],
  "engine/report": ["engine/resolve"],
  "engine/providers": ["engine/resolve", "engine/report"],
  "engine/plan": belowPlan,
  "engine/approval": [...belowPlan, "engine/plan"],
  "engine/apply": [...belowPlan, "engine/plan", "engine/approval"],
  "engine/program": [...belowPlan, "engine/plan", "engine/approval", "engine/apply"],
  "engine/operations": [...belowPlan, "engine/plan", "engine/approval", "engine/apply", "engine/program"],
  sdk: ["model", "util"],
  protocols: base,
  "protocols/pulumi": [],
  "protocols/terraform": [],
  providers: adapters,
  "providers/kubernetes": ["providers/module"],
  "providers/local": ["providers/module"],
  "providers/module": [],
  "providers/pulumi": [],
  "providers/terraform": [],
  project: base,
  runtimes: [...adapters, "project"],
  codegen: ["model", "util"],
  packages: [...adapters, "providers", "runtimes", "project", "codegen"],
  stack: belowStack,
  importers: [...belowStack, "stack"],
  api: [...belowStack, "stack", "importers"],
  testing: ["model", "util", "sdk", "providers", "stack", "api"],
  cli: ["model", "util", "api"],
};

const root = resolve(process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url)));
const nameOf = (path) => relative(root, path).replaceAll(sep, "/");
const STATIC = /^(?:import|export)\s+(type\s)?(?:([^;"'`]*?)\bfrom\s*)?"([^"]+)"/gm;
const DYNAMIC = /\bimport\(\s*"([^"]+)"/g;

/** An import is `eager` if it runs the other file when this one loads. */
function importsOf(file) {
  const text = readFileSync(join(root, file), "utf8");
  const found = [
    ...[...text.matchAll(STATIC)].map(([, typeOnly, , specifier]) => ({ specifier, eager: !typeOnly })),
    ...[...text.matchAll(DYNAMIC)].map(([, specifier]) => ({ specifier, eager: false })),
  ];
  const targetOf = (specifier) =>
    specifier.startsWith(".") ? nameOf(join(root, dirname(file), specifier)) : undefined;
  return found.map((each) => ({ ...each, target: targetOf(each.specifier) }));
}

/** The folders with a rule that hold a file, outermost first. */
const foldersOf = (file) => Object.keys(MAY_IMPORT).filter((folder) => file.startsWith(`${folder}/`));

function* wrongDirections(file, imports) {
  const own = foldersOf(file);
  if (own.length === 0) return yield "is in a folder that has no rule";
  const allowed = own.flatMap((folder) => MAY_IMPORT[folder]);
  for (const { specifier, target } of imports) {
    if (target === undefined) {
      if (own[0] === "model") yield `imports ${specifier}: model/ depends on nothing`;
      continue;
    }
    const foreign = foldersOf(target).filter((folder) => !own.includes(folder));
    if (foreign.length > 0 && !foreign.some((folder) => allowed.includes(folder)))
      yield `imports ${specifier}: ${own.at(-1)}/ may not use ${foreign[0]}/`;
  }
}

function* cycles(graph) {
  const finished = new Set();
  function* visit(file, path) {
    if (path.includes(file)) return yield [...path.slice(path.indexOf(file)), file];
    if (finished.has(file)) return;
    for (const { target, eager } of graph.get(file) ?? []) if (eager && target) yield* visit(target, [...path, file]);
    finished.add(file);
  }
  for (const file of graph.keys()) yield* visit(file, []);
}

const files = readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".ts"));
const graph = new Map(files.map((name) => nameOf(join(root, name))).map((file) => [file, importsOf(file)]));
const problems = [
  ...[...graph].flatMap(([file, imports]) => [...wrongDirections(file, imports)].map((text) => `src/${file} ${text}`)),
  ...[...cycles(graph)].map((cycle) => `a cycle of values: ${cycle.join(" > ")}`),
];
for (const problem of problems) console.error(problem);
if (problems.length > 0) process.exitCode = 1;
