import { stringify } from "yaml";
import { isDefaultProvider, parseUrn, STACK_TYPE, type Urn } from "../../model/urn.ts";
import { isList, isMap, isSecret, type Value } from "../../model/value.ts";
import { MODULE_TYPE } from "../../runtimes/yaml/syntax/tree.ts";
import type { StoredResource } from "../../stack/results.ts";
import { groupBy } from "../../util/group.ts";

/** Declarations of imported resources: those of the program, and then those of each module. */
export function importYaml(resources: readonly StoredResource[]): string {
  const byModule = groupBy(resources, (resource) => {
    const parent = resource.parent && parseUrn(resource.parent);
    return [parent?.type === MODULE_TYPE ? parent.name : undefined];
  });
  const blocks = [...byModule].map(([module, members]) => {
    const note = module === undefined ? "" : `# In the module.yaml of ${JSON.stringify(module)}:\n`;
    const resources = Object.fromEntries(members.map((resource) => declaration(resource, module)));
    return note + stringify({ resources }, { lineWidth: 0, aliasDuplicateObjects: false });
  });
  return blocks.join("\n");
}

/** Inside a module, the parent and the provider are inherited, and the name has the instance's in front. */
function declaration(resource: StoredResource, module: string | undefined): [string, object] {
  const { urn, type, name, parent, provider, protect, inputs } = resource;
  const reference = (to: Urn): string => `\${${parseUrn(to).name}}`;
  const inside = module !== undefined;
  const prefixed = inside && name.startsWith(`${module}-`);
  const options = {
    parent: !inside && parent && parseUrn(parent).type !== STACK_TYPE ? reference(parent) : undefined,
    provider: !inside && provider && !isDefaultProvider(provider) ? reference(provider) : undefined,
    protect: protect || undefined,
    aliases: inside && !prefixed ? [escaped(urn)] : undefined,
  };
  const properties = escaped(Object.fromEntries(Object.entries(inputs).filter(([key]) => !key.startsWith("__"))));
  return [prefixed ? name.slice(module.length + 1) : name, { type, properties, options }];
}

function escaped(value: Value): Value {
  if (isSecret(value)) return { "fn::secret": "PUT THE SECRET HERE" };
  if (isList(value)) return value.map(escaped);
  if (isMap(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [escaped(key), escaped(item)]));
  return typeof value === "string" ? value.replace(/\$(?=[${])/g, () => "$$") : value;
}
