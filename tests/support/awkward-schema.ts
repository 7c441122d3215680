// A package schema with every kind of type, and every name and text that could trip a generator.
import type { FunctionSchema, PackageSchema, ResourceSchema, TypeSchema } from "../../src/model/schema.ts";

export function schemaOf(
  name: string,
  resources: Partial<ResourceSchema>[],
  functions: Partial<FunctionSchema>[] = [],
  types: Record<string, TypeSchema> = {},
): PackageSchema {
  const find = <T extends { token?: string }>(all: T[], token: string) => {
    const found = all.find((each) => each.token === token);
    return found && { component: false, inputs: {}, outputs: {}, ...found, token };
  };
  return {
    name,
    version: "1.2.3",
    config: { region: { type: { kind: "string" } } },
    resourceTokens: () => resources.map(({ token }) => token!),
    functionTokens: () => functions.map(({ token }) => token!),
    resource: (token) => find(resources, token),
    function: (token) => find(functions, token),
    type: (token) => types[token],
  };
}

const BREAKOUT = `*/ throw 1; /* """; raise SystemExit(1) # \\N \\ \u2028 \r \0 \ud800 \${x} \` @internal "\\`;

const text = { type: { kind: "string" } } as const;
const needed = { ...text, required: true };
const rule: TypeSchema = {
  kind: "object",
  properties: {
    fromPort: { type: { kind: "integer" }, required: true },
    cidrBlocks: { type: { kind: "list", items: text.type } },
    values: { type: { kind: "map", values: text.type } },
  },
};
const server = {
  size: { type: { kind: "enum", values: ["small", "large", BREAKOUT] }, required: true, description: "How big it is." },
  ingressRules: { type: { kind: "list", items: rule } },
  byZone: { type: { kind: "map", values: rule } },
  tags: { type: { kind: "map", values: text.type } },
  tree: { type: { kind: "named", token: "odd:index:Tree" } },
  either: { type: { kind: "union", options: [text.type, rule, { kind: "list", items: rule }] } },
  password: { ...text, secret: true },
  flavour: { ...text, required: true, default: "plain", deprecated: BREAKOUT },
} as const;

const NAMES =
  `class lambda from self opts resourceName str list property int constructor __proto__ toString getProvider get
  outputs urn id new then package initialize fooBar foo_bar foo-bar 9lives größe 名前 $ref _runtime locals`.split(
    /\s+/,
  );
const clashing = Object.fromEntries([...NAMES, "", BREAKOUT].map((name) => [name, { ...text, description: BREAKOUT }]));
const everything = {
  ...clashing,
  nested: { type: { kind: "object", properties: clashing } },
  empty: { type: { kind: "object", properties: {} } },
  loop: { type: { kind: "named", token: "odd:index:Loop" } },
  missing: { type: { kind: "named", token: "odd:index:Missing" } },
  ratio: { type: { kind: "enum", values: [0.5, -1, true] } },
  file: { type: { kind: "asset" } },
  folder: { type: { kind: "archive" } },
  anything: { type: { kind: "list", items: { kind: "any" } } },
} as const;

const TOKENS =
  `index:Provider index:Index index:Promise index:Object index:None index:item index:ITEM index:Item index:ServerArgs
  index:Net index:9 class:class ../..:Up a.b/v1:Thing index/thing:Thing runtime:Runtime`.split(/\s+/);

export const awkwardSchema = schemaOf(
  "odd",
  [
    {
      token: "odd:index:Server",
      description: "A machine.",
      inputs: server,
      outputs: { ...server, publicIp: needed, cpuCount: { type: { kind: "integer" }, required: true } },
    },
    {
      token: "odd:net/cluster:Cluster",
      component: true,
      inputs: { nodeCount: { type: { kind: "integer" }, plain: true, required: true } },
      outputs: {
        leader: { type: { kind: "resource", token: "odd:index:Server" }, required: true },
        twin: { type: { kind: "resource", token: "odd:net/cluster:Cluster" } },
        access: { type: { kind: "resource", token: "pulumi:providers:other" } },
      },
      methods: { getAddress: "odd:net/cluster:Cluster/getAddress", leader: "odd:net/cluster:Cluster/getAddress" },
    },
    { token: "odd:index:Everything", description: BREAKOUT, inputs: everything, outputs: everything },
    {
      token: "odd:index:Group",
      component: true,
      inputs: everything,
      outputs: everything,
      methods: { new: "odd:index:x" },
    },
    { token: `odd:index:${BREAKOUT}` },
    ...TOKENS.map((token) => ({ token: `odd:${token}` })),
  ],
  [
    {
      token: "odd:index:getImage",
      inputs: { osName: needed, rules: { type: { kind: "list", items: rule } } },
      outputs: { imageId: needed, firstRule: { type: rule, required: true } },
    },
    {
      token: "odd:net/cluster:Cluster/getAddress",
      inputs: { __self__: { type: { kind: "resource" }, required: true }, portName: needed },
      outputs: { fullAddress: needed },
    },
    { token: "odd:index:getImageOutput", inputs: everything, outputs: everything },
    ...["x", "delete", "import", "net", "plinth", "index"].map((name) => ({ token: `odd:index:${name}` })),
  ],
  {
    "odd:index:Tree": {
      kind: "object",
      properties: {
        leafName: needed,
        subTrees: { type: { kind: "list", items: { kind: "named", token: "odd:index:Tree" } } },
      },
    },
    "odd:index:Loop": { kind: "list", items: { kind: "named", token: "odd:index:Loop" } },
  },
);
