// Everything on the page is made here, and a string only ever becomes a text node.
import type { Line, PageAction } from "../page-data.ts";

type Attributes = Readonly<Record<string, string | number>>;
type Child = Node | string;

function filled<T extends Element>(element: T, attributes: Attributes, children: readonly Child[]): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) element.append(child);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  children: readonly Child[] = [],
): HTMLElementTagNameMap[Tag] {
  return filled(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  children: readonly Child[] = [],
): SVGElementTagNameMap[Tag] {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(attributes: Attributes, children: readonly Child[], onClick: () => void): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, children);
  element.addEventListener("click", onClick);
  return element;
}

export const badge = ({ color, symbol, word }: PageAction): HTMLElement =>
  html("span", { class: `badge ${color}` }, [`${symbol} ${word}`.trim()]);

export const spans = (line: Line): HTMLElement[] => line.map(([color, text]) => html("span", { class: color }, [text]));

export const block = (lines: readonly Line[]): HTMLElement =>
  html(
    "pre",
    {},
    lines.map((line) => html("div", {}, spans(line))),
  );

export const count = (number: number): string => number.toLocaleString("en");
