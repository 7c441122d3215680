// Writes small provider schemas in their wire format.
import * as wire from "../../src/protocols/terraform/gen/schema.ts";
import { parseBlockSchema } from "../../src/protocols/terraform/schema.ts";
import { Catalog } from "../../src/providers/terraform/schema/catalog.ts";
import { withPropertyNames } from "../../src/providers/terraform/schema/names.ts";

type Nesting = "SINGLE" | "LIST" | "SET" | "MAP" | "GROUP";
type Flags = Partial<Omit<wire.Attribute, "name" | "type" | "nested">>;
/** An attribute is optional unless it is required or computed. */
export type Members = {
  [key: string]:
    | ({ type: unknown } & Flags)
    | ({ attributes: Members; nesting: Nesting } & Flags)
    | { block: Members; nesting: Nesting; minItems?: number; maxItems?: number };
};

function blockOf(members: Members): wire.Block {
  const block: wire.Block = { attributes: [], blocks: [], description: "", deprecated: false };
  for (const [name, member] of Object.entries(members)) {
    if ("block" in member) {
      const nesting = wire.Nesting[member.nesting];
      const bytes = wire.Block.encode(blockOf(member.block)).finish();
      block.blocks.push({ minItems: 0, maxItems: 0, ...member, name, nesting, block: bytes });
      continue;
    }
    const attribute = {
      ...wire.Attribute.decode(new Uint8Array()),
      optional: !member.required && !member.computed,
      ...member,
      name,
      type: Buffer.from("type" in member ? JSON.stringify(member.type) : ""),
      nested:
        "attributes" in member
          ? { attributes: blockOf(member.attributes).attributes, nesting: wire.Nesting[member.nesting] }
          : undefined,
    };
    block.attributes.push(wire.Attribute.encode(attribute).finish());
  }
  return block;
}

export const schemaBytes = (members: Members) => wire.Schema.encode({ version: 0, block: blockOf(members) }).finish();

export const objectOf = (members: Members) => withPropertyNames(parseBlockSchema(schemaBytes(members), 6).type);

export function catalogOf(
  name: string,
  offer: {
    resources?: Record<string, Members>;
    dataSources?: Record<string, Members>;
    tokens?: Record<string, string>;
    version?: string;
  },
) {
  const entries = (types: Record<string, Members> = {}) =>
    Object.entries(types).map(([name, members]) => ({ name, schema: schemaBytes(members) }));
  const response = wire.SchemaResponse.encode({
    ...wire.SchemaResponse.decode(new Uint8Array()),
    resources: entries(offer.resources),
    dataSources: entries(offer.dataSources),
  }).finish();
  const address = `registry.opentofu.org/hashicorp/${name}`;
  return new Catalog(
    { protocol: 6, response },
    { name, address, version: offer.version ?? "1.0.0", tokens: offer.tokens },
  );
}
