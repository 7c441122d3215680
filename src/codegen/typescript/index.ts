import type { PackageSchema } from "../../model/schema.ts";
import { GENERATED_NOTICE } from "../documentation.ts";
import {
  type BindingOptions,
  type GeneratedFile,
  layOut,
  type Member,
  type Namespace,
  type Naming,
} from "../layout.ts";
import { camelCase } from "../names.ts";
import { pluginDuties } from "../plugin-duties.ts";
import { classMethods, declarations, fieldOutputs } from "./declarations.ts";
import { RUNTIME } from "./runtime.ts";
import { modulePath, quote, RESERVED_WORDS } from "./syntax.ts";

const NAMING: Naming = {
  reserved: RESERVED_WORDS,
  namespace: camelCase,
  function: camelCase,
  file: (member) => member,
};

/**
 * JavaScript modules with declarations beside them, so that there is nothing to compile: one for each member, and an
 * index for each namespace.
 */
export function* typescriptBindings(schema: PackageSchema, options: BindingOptions = {}): Iterable<GeneratedFile> {
  const layout = layOut(schema, NAMING);
  yield {
    path: "package.json",
    text: `${JSON.stringify({ description: GENERATED_NOTICE, private: true, type: "module" })}\n`,
  };
  yield file(["_runtime"], "js", [RUNTIME]);
  for (const namespace of layout.namespaces) {
    const definitions: string[] = [];
    for (const member of namespace.members) {
      const path = [...namespace.path, member.file];
      const { lines, references } = declarations(layout, member);
      // Loading a class lets references to its type arrive as instances of it.
      const loads = references.map(
        (each) => `import ${quote(modulePath(namespace.path, [...each.namespace.path, each.file]))};`,
      );
      const definition = definitionOf(member, options);
      definitions.push(definition);
      yield file(path, "d.ts", lines);
      yield file(path, "js", [importRuntime(namespace.path), ...loads, "", definition]);
    }
    yield* index(namespace, definitions);
  }
}

function file(path: readonly string[], extension: string, lines: readonly string[]): GeneratedFile {
  return { path: `${path.join("/")}.${extension}`, text: `// ${GENERATED_NOTICE}\n${lines.join("\n").trimEnd()}\n` };
}

const importRuntime = (from: readonly string[]): string =>
  `import * as $ from ${quote(modulePath(from, ["_runtime"]))};`;

function definitionOf(member: Member, options: BindingOptions): string {
  const { token } = member.schema;
  const { defaults, ...secrets } = pluginDuties(member, options);
  // As entries, since `__proto__` in an object literal is not a key.
  const duties = { ...secrets, defaults: defaults && Object.entries(defaults) };
  if (member.kind === "function")
    return `export const [${member.name}, ${member.outputName}] = $.functions(${quote({ token, ...duties })});`;
  const methods = classMethods(member).map(([name, method]) => [name, method.token]);
  const { kind, name } = member;
  const outputs = Object.keys(fieldOutputs(member));
  const description = { token, kind, name, outputs, methods: methods.length > 0 ? methods : undefined, ...duties };
  return `export const ${name} = $.resourceClass(${quote(description)});`;
}

/** The index repeats its members' one-line definitions: that loads in milliseconds, and thousands of modules do not. */
function* index({ path, children, members }: Namespace, definitions: readonly string[]): Iterable<GeneratedFile> {
  const own = path.length === 0 ? ["index"] : path;
  const folder = own.slice(0, -1);
  const namespaces = [...children.values()].map(
    (child) => `export * as ${child.path.at(-1)} from ${quote(modulePath(folder, child.path))};`,
  );
  const exports = members.map((member) => `export * from ${quote(modulePath(folder, [...path, member.file]))};`);
  yield file(own, "d.ts", [...namespaces, ...exports]);
  yield file(own, "js", [importRuntime(folder), "", ...namespaces, ...definitions]);
}
