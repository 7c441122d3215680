import type { Reference } from "../../eval/reference.ts";
import { referencesOfBody } from "../../eval/references.ts";
import { bodySchema, type Content } from "../../syntax/body.ts";
import type { Problems } from "../../syntax/problems.ts";
import type { Provisioner } from "../blocks.ts";
import { blocksOf, keyword, refuseReserved, singleBlock } from "./fields.ts";
import { ownArguments } from "./shared.ts";

const PROVISIONER = bodySchema({ optional: ["when", "on_failure"], blocks: { connection: [], lifecycle: [], _: [] } });

/** A `connection` block is let through unread: `local-exec` makes no use of it. */
export function decodeProvisioners(owner: Content, problems: Problems): Provisioner[] {
  singleBlock(owner, "connection", problems);
  return blocksOf(owner, "provisioner").flatMap(({ labels: [type], body, range }) => {
    if (type !== "local-exec") {
      const hint = "The only provisioner is local-exec. It can run ssh or scp.";
      return problems.add(range, `the ${JSON.stringify(type)} provisioner is not supported`, hint) ?? [];
    }
    const content = body.partialContent(PROVISIONER, problems);
    refuseReserved(content, ["lifecycle"], problems);
    const when = keyword(content.attributes.get("when"), ["create", "destroy"], problems) ?? "create";
    const onFailure = keyword(content.attributes.get("on_failure"), ["continue", "fail"], problems) ?? "fail";
    const own = ownArguments(content, problems);
    for (const reference of when === "destroy" ? referencesOfBody(own, problems) : []) {
      if (outlivesOtherResources(reference)) continue;
      const hint = "It may use self, count.index, each.key, path and terraform.";
      problems.add(reference.range, `a destroy provisioner cannot refer to ${reference.address}`, hint);
    }
    return [{ type, when, onFailure, body: own, range }];
  });
}

function outlivesOtherResources({ kind, address }: Reference): boolean {
  return ["self", "count", "path", "terraform"].includes(kind) || address === "each.key";
}
