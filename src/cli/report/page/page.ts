// The script of the page that `preview --html` writes.
import { type PageAction, type PageData, UNCHANGED } from "../page-data.ts";
import { button, count, html, spans } from "./dom.ts";
import { GraphView } from "./graph-view.ts";
import { ListView } from "./list-view.ts";
import { link, type Resource, search, tally, type View } from "./model.ts";
import { byParent, byProvider } from "./outline.ts";
import { details, overview } from "./panel.ts";

/** In a larger stack, the changes would be lost among what does not change. */
const SHOW_UNCHANGED_UP_TO = 100;

const plan = JSON.parse(document.getElementById("plan")?.textContent ?? "") as PageData;
const resources = link(plan);
const totals = tally(resources);
const hidesUnchanged = resources.length > SHOW_UNCHANGED_UP_TO && totals.length > 1;
const hidden = new Set(plan.actions.filter(({ word }) => hidesUnchanged && word === UNCHANGED));

const tree = new ListView((matches) => byParent(resources, matches), select);
const views = new Map<string, View>([
  ["Tree", tree],
  ["By provider", new ListView(byProvider, select)],
  ["Graph", new GraphView(select)],
]);
let view: View = tree;
let selected: Resource | undefined;

const query = html("input", { type: "search", placeholder: "Search names, types, diffs", "aria-label": "Search" });
const status = html("span", { class: "status", role: "status" });
const stage = html("section", { class: "stage" }, [view.element]);
const panel = html("aside", { "aria-label": "Details" });

function select(resource: Resource | undefined): void {
  selected = resource;
  panel.replaceChildren(...(resource ? details(plan, resource, select) : overview(plan, resources, select)));
  panel.scrollTop = 0;
  view.select(resource);
}

function refresh(): void {
  const found = search(resources, query.value);
  const matches = found.filter(({ action }) => !hidden.has(action));
  const filtered = found.length > matches.length ? `, ${count(found.length - matches.length)} filtered out` : "";
  status.textContent = `${count(matches.length)} of ${count(resources.length)} shown${filtered}`;
  stage.classList.toggle("empty", matches.length === 0);
  view.show(matches);
  view.select(selected);
}

function filterButton([action, total]: [PageAction, number]): HTMLElement {
  const attributes = {
    class: `badge ${action.color}`,
    "aria-pressed": String(!hidden.has(action)),
    title: "Show or hide",
  };
  const element = button(attributes, [`${count(total)} ${action.word}`], () => {
    if (!hidden.delete(action)) hidden.add(action);
    element.setAttribute("aria-pressed", String(!hidden.has(action)));
    refresh();
  });
  return element;
}

const tabs: HTMLElement[] = [...views].map(([name, own], index) =>
  button({ "aria-pressed": String(own === view) }, [name], () => {
    view = own;
    for (const [at, tab] of tabs.entries()) tab.setAttribute("aria-pressed", String(at === index));
    stage.replaceChildren(view.element);
    refresh();
  }),
);

query.addEventListener("input", refresh);
document.addEventListener("keydown", (event) => {
  if (event.target === query) return;
  if (event.key === "Escape") select(undefined);
  if (event.key !== "/") return;
  event.preventDefault();
  query.focus();
});

document.body.append(
  html("header", {}, [
    html("h1", {}, [html("span", { class: "dim" }, ["Plan for "]), plan.title]),
    ...plan.summary.map((line) => html("p", {}, spans(line))),
  ]),
  plan.finished
    ? ""
    : html("p", { class: "alert red", role: "alert" }, ["The preview did not finish, so this is not the whole plan."]),
  html("nav", {}, [html("div", { class: "tabs" }, tabs), query, ...totals.map(filterButton), status]),
  html("main", {}, [stage, panel]),
);
refresh();
select(undefined);
