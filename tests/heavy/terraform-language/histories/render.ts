import { addressOf, type Body, bodiesOf, type Item } from "./model.ts";

/** What the data sources read. */
const OTHER_STATE = {
  version: 4,
  serial: 1,
  lineage: "other",
  outputs: { word: { value: "w", type: "string" } },
  resources: [],
};

export function render(root: Body) {
  const files = bodiesOf(root).map((body) => [`${body.folder}/main.tf`, renderBody(body, body === root)]);
  return { ...Object.fromEntries(files), "other.json": JSON.stringify(OTHER_STATE) } as Record<string, string>;
}

function renderBody({ items, notes }: Body, isRoot: boolean) {
  const outputs = isRoot
    ? items.map((item) => `output "${item.name}" { value = ${textOf(item)} }`)
    : [`output "out" { value = ${joined(items.slice(-2).map((item) => textOf(item)))} }`];
  const blocks = items.map((item, index) => renderItem(item, items.slice(0, index)));
  return ['variable "in" { default = "root" }', ...blocks, ...notes, ...outputs, ""].join("\n");
}

const joined = (parts: string[]) => `substr(md5(join("-", [${parts.join(", ")}])), 0, 6)`;

/** A string that is the same for both tools, unless it is made from IDs. */
function textOf(item: Item, attribute = "output") {
  const address = addressOf(item);
  if (item.kind === "local") return address;
  const path = item.kind === "module" ? "out" : item.kind === "data" ? "outputs.word" : attribute;
  if (!item.repeat) return `${address}.${path}`;
  if ("keys" in item.repeat) return `join(",", [for each in ${address} : each.${path}])`;
  return `join(",", ${address}[*].${path})`;
}

function renderItem(item: Item, earlier: Item[]) {
  const find = (ids: number[]) => earlier.filter(({ id }) => ids.includes(id));
  const { name, kind, repeat } = item;
  const own =
    kind === "local" || !repeat || "enabled" in repeat ? [] : ["count" in repeat ? "count.index" : "each.key"];
  const valueFrom = (text: string, ids: number[], attribute?: string) =>
    joined([
      `"${text}"`,
      ...own,
      ...(ids.includes(0) ? ["var.in"] : []),
      ...find(ids).map((used) => textOf(used, attribute)),
    ]);
  const input = valueFrom(item.text, item.uses);
  if (kind === "local") return `locals { ${name} = ${input} }`;

  const triggers = find(item.triggeredBy).filter((each) => each.kind === "resource" && !each.repeat);
  const lifecycle = [
    repeat && "enabled" in repeat && `enabled = ${repeat.enabled}`,
    kind === "resource" && item.createFirst && "create_before_destroy = true",
    kind === "resource" && item.ignores && "ignore_changes = [input]",
    kind === "resource" && item.protects && "prevent_destroy = true",
    kind === "resource" &&
      `replace_triggered_by = [${triggers.map((each) => addressOf(each) + (each.id % 2 ? ".id" : ""))}]`,
  ].filter(Boolean);
  const settings = {
    resource: [
      `input = ${input}`,
      `triggers_replace = ${valueFrom(item.trigger, item.replacedBy, item.id % 2 ? "id" : "output")}`,
    ],
    data: ['backend = "local"', 'config = { path = "other.json" }', `defaults = { unused = ${input} }`],
    module: [`source = "./f${item.id}"`, `in = ${input}`],
  }[kind];
  const lines = [
    repeat && "count" in repeat && `count = ${repeat.count}`,
    repeat && "keys" in repeat && `for_each = toset(${JSON.stringify(repeat.keys)})`,
    ...settings,
    item.dependsOn.length > 0 && `depends_on = [${find(item.dependsOn).map(addressOf)}]`,
    lifecycle.length > 0 && `lifecycle {\n    ${lifecycle.join("\n    ")}\n  }`,
  ].filter(Boolean);
  const header = { resource: 'resource "terraform_data"', data: 'data "terraform_remote_state"', module: "module" }[
    kind
  ];
  return `${header} "${name}" {\n  ${lines.join("\n  ")}\n}`;
}
