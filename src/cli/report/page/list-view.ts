import { badge, count, html } from "./dom.ts";
import { type Resource, tally, type View } from "./model.ts";
import type { Item } from "./outline.ts";

const ROW_HEIGHT = 30;
const INDENT = 20;
const MAX_DEPTH = 12;

interface Row extends Item {
  readonly branches: boolean;
}

/** A tree whose rows exist only while they are in sight, so that its size does not matter. */
export class ListView implements View {
  readonly element = html("div", { class: "list", role: "tree", tabindex: 0, "aria-label": "Resources" });
  readonly #sheet = html("div", { class: "sheet" });
  readonly #outline: (matches: readonly Resource[]) => Item[];
  readonly #onSelect: (resource: Resource) => void;
  readonly #folded = new Set<Item["subject"]>();
  #items: Item[] = [];
  #rows: Row[] = [];
  #current: Item["subject"] | undefined;

  constructor(outline: (matches: readonly Resource[]) => Item[], onSelect: (resource: Resource) => void) {
    this.#outline = outline;
    this.#onSelect = onSelect;
    this.element.append(this.#sheet);
    this.element.addEventListener("scroll", () => this.#draw());
    this.element.addEventListener("keydown", (event) => this.#key(event));
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  show(matches: readonly Resource[]): void {
    this.#items = this.#outline(matches);
    this.#folded.clear();
    this.element.scrollTop = 0;
    this.#arrange();
  }

  select(subject: Item["subject"] | undefined): void {
    this.#current = subject;
    const top = this.#rows.findIndex((row) => row.subject === subject) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.element;
    if (top >= 0) this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
    this.#draw();
  }

  #arrange(): void {
    let hiddenBelow = Infinity;
    this.#rows = this.#items.flatMap((item, index) => {
      if (item.depth > hiddenBelow) return [];
      hiddenBelow = this.#folded.has(item.subject) ? item.depth : Infinity;
      return [{ ...item, branches: (this.#items[index + 1]?.depth ?? 0) > item.depth }];
    });
    this.#sheet.style.height = `${this.#rows.length * ROW_HEIGHT}px`;
    this.#draw();
  }

  #draw(): void {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - 10);
    const rows = this.#rows.slice(first, first + Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 20);
    this.#sheet.replaceChildren(...rows.map((row, index) => this.#rowElement(row, first + index)));
    this.element.setAttribute("aria-activedescendant", this.#sheet.querySelector("[aria-selected=true]")?.id ?? "");
  }

  #rowElement({ subject, depth, context, members = [], branches }: Row, index: number): HTMLElement {
    const twisty = html("span", { class: "twisty" });
    const cells =
      typeof subject === "string"
        ? [
            html("span", { class: "name" }, [subject]),
            html("span", { class: "type" }),
            ...tally(members).map(([action, total]) => badge({ ...action, symbol: count(total) })),
          ]
        : [
            html("span", { class: "name", title: subject.data.name }, [subject.data.name]),
            html("span", { class: "type" }, [subject.data.type]),
            badge(subject.action),
          ];
    const kind = typeof subject === "string" ? "group" : `${subject.action.color}${context ? " context" : ""}`;
    const state = { "aria-level": depth + 1, "aria-selected": String(subject === this.#current) };
    const row = html("div", { id: `row-${index}`, class: `row ${kind}`, role: "treeitem", ...state }, [
      twisty,
      ...cells,
    ]);
    if (branches) row.setAttribute("aria-expanded", String(!this.#folded.has(subject)));
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.style.height = `${ROW_HEIGHT}px`;
    row.style.paddingLeft = `${8 + Math.min(depth, MAX_DEPTH) * INDENT}px`;
    row.addEventListener("click", ({ target }) => {
      if (branches && (target === twisty || typeof subject === "string"))
        this.#fold(subject, !this.#folded.has(subject));
      else this.#choose(subject);
    });
    return row;
  }

  #choose(subject: Item["subject"]): void {
    if (typeof subject === "string") this.select(subject);
    else this.#onSelect(subject);
  }

  #fold(subject: Item["subject"], folded: boolean): void {
    if (folded) this.#folded.add(subject);
    else this.#folded.delete(subject);
    this.#arrange();
  }

  #key(event: KeyboardEvent): void {
    const at = this.#rows.findIndex(({ subject }) => subject === this.#current);
    const moves: Record<string, number> = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: this.#rows.length - 1 };
    const next = this.#rows[moves[event.key] ?? -1];
    const folds = event.key === "ArrowLeft" || event.key === "ArrowRight";
    if (next) this.#choose(next.subject);
    else if (folds && this.#current !== undefined) this.#fold(this.#current, event.key === "ArrowLeft");
    else return;
    event.preventDefault();
  }
}
