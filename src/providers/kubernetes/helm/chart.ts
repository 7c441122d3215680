// Tells whether a chart has changed. Rendering cannot, since many charts make up keys and passwords each time.
import { createHash } from "node:crypto";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { parseDocuments } from "../manifests/parse.ts";
import { at } from "../object.ts";
import type { Helm } from "./command.ts";
import { type ChartSource, sourceFlags } from "./template.ts";

type Chart = ChartSource & { readonly chart: string };

/** `undefined` for a chart that is not on this machine. */
export async function checksumOf({ chart, repositoryOpts }: Chart, helm: Helm): Promise<string | undefined> {
  const root = resolve(helm.reader.directory, chart);
  if (repositoryOpts?.repo || !(await stat(root).catch(() => undefined))) return undefined;
  const hash = createHash("sha256");
  const add = async (path: string): Promise<void> => {
    const entry = await stat(join(root, path)).catch(() => undefined);
    if (entry?.isFile()) hash.update(`${path}\0${entry.size}\0`).update(await readFile(join(root, path)));
    if (!entry?.isDirectory()) return;
    const names = (await readdir(join(root, path))).filter((name) => !name.startsWith("."));
    for (const name of names.sort()) await add(join(path, name));
  };
  await add("");
  return hash.digest("hex");
}

/** The name and the version that helm would install. */
export async function resolveChart(chart: Chart, helm: Helm): Promise<{ name: string; version: string }> {
  const text = await helm.run("show chart", await sourceFlags(chart, helm), [chart.chart]);
  const metadata = parseDocuments(text, { label: `the Chart.yaml of ${chart.chart}` }).at(-1)?.value;
  return { name: String(at(metadata, "name")), version: String(at(metadata, "version")) };
}
