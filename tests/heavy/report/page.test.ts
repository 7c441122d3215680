// Set REPORT_SCREENSHOTS to a folder to keep pictures of the page.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { htmlReport } from "../../../src/cli/report/html.ts";
import type { StepView } from "../../../src/model/events.ts";
import { app, program, UP } from "../../integration/cli/programs.ts";
import { testProject } from "../../support/cli.ts";
import { root, step } from "../../unit/cli/events.ts";
import { AWKWARD, planOf } from "../../unit/report/plans.ts";
import { launch, onPath } from "./programs.ts";

const chromium = onPath("chromium");
const CANARY = "canary-2c9d4e77";

const site = (version: number) => `
const backups = new local.Provider("backups", { root: "backups" });
const web = new plinth.ComponentResource("site:index:Site", "web");
const folder = new local.Directory("public", { path: "public" }, { parent: web });
const page = (name, path, content) => new local.File(name, { path: plinth.interpolate\`\${folder.path}/\${path}\`, content }, { parent: web });
const style = page("style", "style-${version}.css", "body { margin: 0 }");
const index = page("index", "index.html", "<h1>Shop</h1>\\n<p>Version ${version}</p>\\n<footer></footer>\\n");
page("settings", "app.env", plinth.secret("${CANARY}-${version}"));
page("${version === 1 ? "legacy" : "pricing"}", "extra-${version}.html", "More");
new local.File("manifest", { path: "manifest.txt", content: "site" }, { provider: backups, dependsOn: [style, index] });
export const release = ${version};`;

/** 250 services of 20 resources, most of which do not change. */
function largePlan() {
  const steps = [step("same", "site-dev", { type: "pulumi:pulumi:Stack" })];
  for (let service = 0; service < 250; service++) {
    const parent = step("same", `service-${service}`, { type: "shop:index:Service", kind: "component" });
    const provider = step("same", `region-${service % 4}`, { type: "pulumi:providers:aws" }).urn;
    const own: StepView[] = [];
    for (let index = 0; index < 19; index++) {
      const op =
        service % 10 === 9
          ? "create"
          : index === 18 && service % 50 === 48
            ? "replace"
            : (service + index) % 23
              ? "same"
              : "update";
      const changes =
        op === "update" || op === "replace"
          ? [{ path: ["size"], before: 1, after: 2, replaces: op === "replace" }]
          : [];
      const dependencies = index > 0 ? [own[Math.floor((index - 1) / 3)]!.urn] : [];
      own.push(
        step(op, `queue-${service}-${index}`, {
          type: "aws:index:SqsQueue",
          parent: parent.urn,
          provider,
          dependencies,
          changes,
        }),
      );
    }
    steps.push(parent, ...own);
  }
  return planOf(steps);
}

describe.skipIf(!chromium)("the page of a plan", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launch(chromium!);
  });
  afterAll(() => browser.close());

  /** Any request beyond the file itself, error or breach of the policy fails the test. */
  async function open(path: string) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, offline: true });
    const url = pathToFileURL(path).href;
    const seen: string[] = [];
    page.on("request", (request) => seen.push(request.url()));
    page.on("pageerror", (error) => seen.push(error.message));
    page.on("console", (message) => seen.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(seen).toEqual([url]);
    });
    await page.goto(url);
    return page;
  }
  const openPlan = async (plan: ReturnType<typeof planOf>) =>
    open(testProject({ "plan.html": await htmlReport(plan, { cwd: "/" }) }).path("plan.html"));
  const names = (page: Page) => page.locator(".row .name").allTextContents();
  const press = (page: Page, name: string | RegExp) => page.locator("nav").getByRole("button", { name }).click();
  const panel = (page: Page) => page.locator("aside").innerText();
  const picture = async (page: Page, name: string) => {
    const folder = process.env.REPORT_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
  };

  test("shows a real preview as a tree, by provider and as a graph, with diffs, reasons and no secret", async () => {
    const project = app(site(1));
    await project.ok(UP);
    project.write(program(site(2)));
    const { stdout } = await project.ok(["preview", "--html", "plan.html", "--format", "markdown"]);
    expect(project.read("plan.html") + stdout).not.toContain(CANARY);
    const page = await open(project.path("plan.html"));
    const row = (name: string) => page.locator(".row", { has: page.getByText(name, { exact: true }) });
    expect(await panel(page)).toMatch(/legacy[\s\S]*release: 1 => 2/);
    const colors = ["style", "index", "pricing", "legacy", "public"].map((name) =>
      row(name)
        .locator(".badge")
        .evaluate((badge) => getComputedStyle(badge).color),
    );
    expect(new Set(await Promise.all(colors)).size).toBe(5);

    await row("style").click();
    expect(await panel(page)).toMatch(/because `path` changes[\s\S]*style-1.css[\s\S]*style-2.css[\s\S]*index\.ts:\d+/);
    await picture(page, "small-tree");
    await row("settings").click();
    expect(await panel(page)).toContain("[secret]");
    await row("web").click();
    await page.keyboard.press("ArrowLeft");
    expect(await names(page)).not.toContain("style");

    await press(page, "By provider");
    expect((await names(page)).slice(0, 2)).toEqual(["backups (local)", "manifest"]);
    await picture(page, "small-providers");
    await press(page, "Graph");
    await page.locator(".node", { hasText: "index: update" }).click();
    expect(await panel(page)).toMatch(/- <p>Version 1<\/p>\s+\+ <p>Version 2<\/p>/);
    await picture(page, "small-graph");
    await page.locator("aside").getByRole("button", { name: "manifest" }).click();
    expect(await page.locator("h2").innerText()).toBe("manifest");
  });

  test("shows names, values, outputs and errors as text", async () => {
    const text = AWKWARD.join("\n");
    const steps = AWKWARD.map((name) => step("create", name, { inputs: { text } }));
    const error = { type: "diagnostic", diagnostic: { severity: "error", message: text, urn: root } } as const;
    const page = await openPlan(planOf(steps, { outputs: { text } }, [error]));
    expect((await names(page)).slice(1)).toEqual(AWKWARD);
    for (const line of AWKWARD) expect((await panel(page)).split(line)).toHaveLength(3);
    await page.locator(".row").nth(1).click();
    for (const line of AWKWARD) expect(await panel(page)).toContain(line);
    await press(page, "Graph");
    expect(await page.locator("body b").count()).toBe(0);
  });

  test("has a policy that lets no other script run", async () => {
    const html = await htmlReport(planOf([], { status: "failed" }), { cwd: "/" });
    const page = await browser.newPage({ offline: true });
    await page.setContent(html.replace("</body>", '<script>document.title = "ran"</script></body>'));
    expect(await page.title()).toBe("Plan for site/dev");
    expect(await page.getByRole("alert").innerText()).toContain("not the whole plan");
  });

  test("draws only what is in sight of 5,000 resources, and finds any of them", async () => {
    const page = await openPlan(largePlan());
    expect(await page.getByRole("status").innerText()).toMatch(/^\d{3} of 5,001 shown/);
    await picture(page, "large-tree");
    await press(page, /unchanged/);
    expect(await page.getByRole("status").innerText()).toBe("5,001 of 5,001 shown");
    await page.getByRole("tree").press("End");
    expect((await names(page)).at(-1)).toBe("queue-249-18");
    expect(await page.locator(".row").count()).toBeLessThan(60);

    await page.keyboard.press("Escape");
    await press(page, "Graph");
    expect([await page.locator(".node").count(), await page.locator(".labels text").count()]).toEqual([5000, 0]);
    await picture(page, "large-graph");
    await page.locator("aside").getByRole("button", { name: "queue-148-18" }).click();
    const labels = await page.locator(".labels .name").allTextContents();
    expect(labels).toContain("+- queue-148-18");
    expect(labels.length).toBeLessThan(300);
    await page.emulateMedia({ colorScheme: "dark" });
    await picture(page, "large-graph-near");

    await press(page, "Tree");
    await page.getByRole("searchbox").fill("QUEUE-248 forces");
    expect(await names(page)).toEqual(["site-dev", "service-248", "queue-248-18"]);
  });
});
