import { button, html, svg } from "./dom.ts";
import { layOut } from "./layout.ts";
import type { Resource, View } from "./model.ts";

const NODE = { width: 184, height: 42 };
const CELL = { width: 236, height: 54 };
const MARGIN = 28;
/** Below this scale labels cannot be read, and are not drawn. */
const READABLE = 0.4;

interface Box {
  readonly x: number;
  readonly y: number;
}

const shortened = (text: string, length: number): string => {
  const characters = [...text];
  return characters.length <= length
    ? text
    : `${characters.slice(0, length / 2 - 1).join("")}…${characters.slice(-length / 2).join("")}`;
};

/** The dependency graph of the matches and their neighbours. Drag to move, and scroll to zoom. */
export class GraphView implements View {
  readonly element = html("div", { class: "graph" });
  readonly #edges = svg("path", { class: "edges" });
  readonly #nodes = svg("g");
  readonly #marks = svg("g", { class: "marks" });
  readonly #labels = svg("g", { class: "labels" });
  readonly #world = svg("g", {}, [this.#edges, this.#nodes, this.#marks, this.#labels]);
  readonly #canvas = svg("svg", { role: "img", "aria-label": "Dependency graph" }, [this.#world]);
  readonly #onSelect: (resource: Resource) => void;
  #boxes = new Map<Resource, Box>();
  #size = { width: 1, height: 1 };
  #camera = { x: 0, y: 0, scale: 1 };
  #frame = { width: 0, height: 0 };
  #dragged = 0;

  constructor(onSelect: (resource: Resource) => void) {
    this.#onSelect = onSelect;
    const zoom = (factor: number) => (): void =>
      this.#zoom(factor, this.element.clientWidth / 2, this.element.clientHeight / 2);
    const tools = [
      html("span", {}, ["Arrows lead from a resource to what depends on it"]),
      button({ "aria-label": "Zoom out" }, ["−"], zoom(1 / 1.5)),
      button({ "aria-label": "Zoom in" }, ["+"], zoom(1.5)),
      button({}, ["Fit"], () => this.#fit()),
    ];
    this.element.append(this.#canvas, html("div", { class: "tools" }, tools));
    new ResizeObserver(() => this.#look(this.#camera.x, this.#camera.y, this.#camera.scale)).observe(this.element);
    this.#canvas.addEventListener("pointerdown", () => {
      this.#dragged = 0;
    });
    this.#canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      if (buttons !== 1) return;
      this.#dragged += Math.abs(movementX) + Math.abs(movementY);
      this.#look(this.#camera.x + movementX, this.#camera.y + movementY, this.#camera.scale);
    });
    this.#canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = this.element.getBoundingClientRect();
      this.#zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
    });
  }

  show(matches: readonly Resource[]): void {
    const matching = new Set(matches.filter(({ parent }) => parent));
    const neighbours = [...matching].flatMap(({ dependencies, dependents }) => [...dependencies, ...dependents]);
    const { cells, columns, rows } = layOut(new Set([...matching, ...neighbours]));
    this.#size = { width: (columns - 1) * CELL.width + NODE.width, height: (rows - 1) * CELL.height + NODE.height };
    this.#boxes = new Map(
      [...cells].map(([node, { column, row }]) => [node, { x: column * CELL.width, y: row * CELL.height }]),
    );
    const nodes = [...this.#boxes].map(([node, box]) => {
      const kind = `node ${node.action.color}${matching.has(node) ? "" : " context"}`;
      const shape = svg("rect", { class: kind, ...box, ...NODE, rx: 7 }, [
        svg("title", {}, [`${node.data.name}: ${node.action.word}`]),
      ]);
      shape.addEventListener("click", () => this.#dragged < 5 && this.#onSelect(node));
      return shape;
    });
    this.#nodes.replaceChildren(svg("g", {}, nodes));
    this.#edges.setAttribute(
      "d",
      [...cells.keys()].flatMap((to) => to.dependencies.map((from) => this.#edge(from, to))).join(""),
    );
    this.#fit();
  }

  select(node: Resource | undefined): void {
    const box = node && this.#boxes.get(node);
    this.#marks.replaceChildren();
    if (!node || !box) return;
    const edges = [
      ...node.dependencies.map((from) => this.#edge(from, node)),
      ...node.dependents.map((to) => this.#edge(node, to)),
    ];
    this.#marks.append(svg("path", { d: edges.join("") }), svg("rect", { ...box, ...NODE, rx: 7 }));
    if (this.#camera.scale >= READABLE && this.#inSight(box, 0)) return;
    const { clientWidth, clientHeight } = this.element;
    this.#look((clientWidth - NODE.width) / 2 - box.x, (clientHeight - NODE.height) / 2 - box.y, 1);
  }

  #edge(from: Resource, to: Resource): string {
    const [start, end] = [this.#boxes.get(from), this.#boxes.get(to)];
    if (!start || !end) return "";
    const [x1, y1, x2, y2] = [start.x + NODE.width, start.y + NODE.height / 2, end.x, end.y + NODE.height / 2];
    return `M${x1} ${y1}C${x1 + 30} ${y1} ${x2 - 34} ${y2} ${x2 - 6} ${y2}H${x2}m-6 -4l6 4l-6 4`;
  }

  #fit(): void {
    const { clientWidth, clientHeight } = this.element;
    const { width, height } = this.#size;
    const scale = Math.max(
      0.005,
      Math.min(1, (clientWidth - 2 * MARGIN) / Math.max(1, width), (clientHeight - 4 * MARGIN) / Math.max(1, height)),
    );
    this.#look((clientWidth - width * scale) / 2, (clientHeight - height * scale) / 2, scale);
  }

  /** The point at `atX`, `atY` stays where it is. */
  #zoom(factor: number, atX: number, atY: number): void {
    const { x, y, scale } = this.#camera;
    const ratio = Math.min(2, Math.max(0.005, scale * factor)) / scale;
    this.#look(atX - (atX - x) * ratio, atY - (atY - y) * ratio, scale * ratio);
  }

  #look(x: number, y: number, scale: number): void {
    this.#camera = { x, y, scale };
    this.#frame = { width: this.element.clientWidth, height: this.element.clientHeight };
    this.#world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.element.classList.toggle("far", scale < READABLE);
    const readable = scale < READABLE ? [] : [...this.#boxes].filter(([, box]) => this.#inSight(box, CELL.width));
    this.#labels.replaceChildren(
      ...readable.flatMap(([{ data, action }, box]) => [
        svg("text", { x: box.x + 10, y: box.y + 18, class: "name" }, [
          `${action.symbol} ${shortened(data.name, 18)}`.trim(),
        ]),
        svg("text", { x: box.x + 10, y: box.y + 33, class: "type" }, [shortened(data.type, 26)]),
      ]),
    );
  }

  #inSight(box: Box, slack: number): boolean {
    const { x, y, scale } = this.#camera;
    const [left, top] = [x + box.x * scale, y + box.y * scale];
    const reach = slack * scale;
    return (
      left >= -reach &&
      top >= -reach &&
      left + NODE.width * scale <= this.#frame.width + reach &&
      top + NODE.height * scale <= this.#frame.height + reach
    );
  }
}
