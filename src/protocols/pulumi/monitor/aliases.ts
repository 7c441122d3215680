import type { Alias } from "../../../model/goal.ts";
import { decodeUrn } from "../decode.ts";
import type { Alias as WireAlias } from "../gen/common.ts";
import type { Draft } from "../rpc.ts";

export function encodeAliases(aliases: readonly Alias[]): Draft<WireAlias>[] {
  return aliases.map((alias) => {
    if (typeof alias === "string") return { urn: alias };
    const { parent, ...rest } = alias;
    return { spec: { ...rest, ...(parent === null ? { noParent: true } : { parentUrn: parent }) } };
  });
}

export function decodeAliases(aliases: readonly WireAlias[]): Alias[] {
  return aliases.map(({ urn, spec }) => {
    if (!spec) return decodeUrn(urn ?? "");
    const { name, type, stack, project, parentUrn, noParent } = spec;
    return {
      ...(name && { name }),
      ...(type && { type }),
      ...(stack && { stack }),
      ...(project && { project }),
      ...(noParent ? { parent: null } : parentUrn && { parent: decodeUrn(parentUrn) }),
    };
  });
}

/** The first Node SDKs to send specs had "no parent" and "the current parent" the wrong way round. */
export function correctEarlyNodeAlias(alias: WireAlias): WireAlias {
  const { spec } = alias;
  return spec && !spec.parentUrn ? { spec: { ...spec, noParent: !spec.noParent } } : alias;
}
