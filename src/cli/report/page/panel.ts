import type { PageData, PageStep } from "../page-data.ts";
import { badge, block, button, count, html } from "./dom.ts";
import { actionAt, type Resource } from "./model.ts";

type Select = (resource: Resource | undefined) => void;

const FIRST_LINKS = 50;

const section = (title: string, body: HTMLElement): HTMLElement[] => [html("h3", {}, [title]), body];

/** What the panel holds while nothing is selected: what a reviewer must not miss. */
export function overview(plan: PageData, resources: readonly Resource[], select: Select): HTMLElement[] {
  return [
    html("h2", {}, ["Overview"]),
    html("p", { class: "dim" }, ["Select a resource to see what changes, and why."]),
    ...(plan.problems.length > 0 ? section("Errors and warnings", block(plan.problems)) : []),
    ...links(
      "Look at these first",
      resources.filter(({ action }) => action.critical),
      select,
    ),
    ...(plan.outputs.length > 0 ? section("Outputs", block(plan.outputs)) : []),
  ];
}

export function details(plan: PageData, resource: Resource, select: Select): HTMLElement[] {
  const { name, type, urn, provider, id, source, protect, steps } = resource.data;
  const facts = { Provider: provider, ID: id, Source: source, Protected: protect ? "yes" : undefined, URN: urn };
  const terms = Object.entries(facts).flatMap(([term, value]) =>
    value ? [html("dt", {}, [term]), html("dd", {}, [value])] : [],
  );
  return [
    button({ class: "back" }, ["← Overview"], () => select(undefined)),
    html("h2", {}, [name]),
    html("p", { class: "type" }, [type]),
    ...steps.flatMap((step) => stepElements(plan, step)),
    html("dl", {}, terms),
    ...links("Depends on", resource.dependencies, select),
    ...links("Needed by", resource.dependents, select),
  ];
}

function stepElements(plan: PageData, { action, notes, diff }: PageStep): HTMLElement[] {
  const look = actionAt(plan, action);
  const why = html("div", { class: `why ${look.color}` }, [
    badge(look),
    ...notes.map((note) => html("div", {}, [note])),
  ]);
  return diff.length > 0 ? [why, block(diff)] : [why];
}

function links(title: string, resources: readonly Resource[], select: Select): HTMLElement[] {
  if (resources.length === 0) return [];
  const linkTo = (resource: Resource): HTMLElement =>
    button({}, [html("span", { class: "name" }, [resource.data.name]), badge(resource.action)], () => select(resource));
  const list = html("div", { class: "links" }, resources.slice(0, FIRST_LINKS).map(linkTo));
  if (resources.length > FIRST_LINKS) {
    const showAll = (): void => list.replaceWith(html("div", { class: "links" }, resources.map(linkTo)));
    list.append(button({ class: "dim" }, [`Show all ${count(resources.length)}`], showAll));
  }
  return section(`${title} (${count(resources.length)})`, list);
}
