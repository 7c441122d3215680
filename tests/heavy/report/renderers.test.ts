// The comment and the graphs, read by real renderers.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { StoredResource } from "../../../src/api/index.ts";
import { markdownReport } from "../../../src/cli/report/markdown.ts";
import { dotLines, graphOf, mermaidLines } from "../../../src/cli/report/stack-graph.ts";
import { npmPackages } from "../../support/tools.ts";
import { step } from "../../unit/cli/events.ts";
import { AWKWARD, planOf } from "../../unit/report/plans.ts";
import { launch, onPath } from "./programs.ts";

const [chromium, dot] = [onPath("chromium"), onPath("dot")];
const renderers = await npmPackages("renderers", ["@mermaid-js/tiny@12.4.0", "markdown-it@15.0.3"]);
const steps = AWKWARD.map((name) => step("create", name, { inputs: { text: `${name}\n\`\`\`\n\n${name}` } }));
const chained = steps.map((view, index) => ({
  ...view,
  dependencies: steps
    .slice(0, index)
    .slice(-1)
    .map(({ urn }) => urn),
}));
const graph = graphOf(chained as unknown as StoredResource[], {});

async function blankPage() {
  const browser = await launch(chromium!);
  onTestFinished(() => browser.close());
  return browser.newPage({ offline: true });
}

test.skipIf(!chromium || !renderers)("names and values stay text in rendered Markdown", async () => {
  const loaded = createRequire(join(renderers!, "package.json"))("markdown-it");
  const markdown = new (loaded.default ?? loaded)({ html: true, linkify: true });
  const bare = AWKWARD.map((name) => step("update", `${name}!`));
  const page = await blankPage();
  await page.setContent(markdown.render(markdownReport(planOf([...steps, ...bare]), { cwd: "/" })));
  expect(await page.locator("body > details > summary > code:first-of-type").allTextContents()).toEqual(AWKWARD);
  expect(await page.locator("body > div > code:first-of-type").allTextContents()).toEqual(bare.map(({ name }) => name));
  expect(await page.locator("details > pre").allTextContents()).toEqual(
    AWKWARD.map((name) => expect.stringContaining(name)),
  );
  expect(await page.locator("a, em, script, code *").count()).toBe(0);
});

test.skipIf(!chromium || !renderers)("names stay text in Mermaid's drawing", async () => {
  const page = await blankPage();
  await page.addScriptTag({ path: join(renderers!, "node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js") });
  const source = JSON.stringify(mermaidLines(graph).join("\n"));
  await page.setContent(await page.evaluate<string>(`mermaid.render("drawing", ${source}).then(({ svg }) => svg)`));
  const labels = (await page.locator(".node").allTextContents()).map((label) => label.replaceAll("\u2060", ""));
  expect(labels).toEqual(AWKWARD.map((name) => `${name}local:index:File`));
  expect(await page.locator(".flowchart-link").count()).toBe(AWKWARD.length - 1);
});

test.skipIf(!dot)("names stay text in Graphviz's drawing", () => {
  const drawing = JSON.parse(execFileSync(dot!, ["-Tjson"], { input: dotLines(graph).join("\n"), encoding: "utf8" }));
  const texts = drawing.objects.map((node: { _ldraw_: { text?: string }[] }) =>
    node._ldraw_.flatMap(({ text }) => text ?? []),
  );
  expect(texts).toEqual(AWKWARD.map((name) => [name, "local:index:File"]));
  expect(drawing.edges).toHaveLength(AWKWARD.length - 1);
});
