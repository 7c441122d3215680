import type { PackageSchema } from "../../model/schema.ts";
import { GENERATED_NOTICE } from "../documentation.ts";
import {
  type BindingOptions,
  type GeneratedFile,
  type Layout,
  layOut,
  type Namespace,
  type Naming,
} from "../layout.ts";
import { snakeCase } from "../names.ts";
import { memberModule } from "./member.ts";
import { RUNTIME } from "./runtime.ts";
import { indent, KEYWORDS, literal } from "./syntax.ts";

const NAMING: Naming = {
  reserved: [...KEYWORDS, "annotations"],
  namespace: snakeCase,
  function: snakeCase,
  // Importing a module sets an attribute of its package, which must not hide the function of the same name.
  file: (member) => `_${snakeCase(member)}`,
};

/** The files of a Python package, on Pulumi's SDK. A member's module is imported when its name is first used. */
export function* pythonBindings(schema: PackageSchema, options: BindingOptions = {}): Iterable<GeneratedFile> {
  const layout = layOut(schema, NAMING);
  yield { path: "py.typed", text: "" };
  yield { path: "_runtime.py", text: `# ${GENERATED_NOTICE}\n${RUNTIME}` };
  for (const namespace of layout.namespaces) {
    const exports = new Map<string, string[]>();
    for (const member of namespace.members) {
      const { text, names } = memberModule(layout, member, options);
      exports.set(member.file, names);
      yield { path: [...namespace.path, `${member.file}.py`].join("/"), text };
    }
    yield { path: [...namespace.path, "__init__.py"].join("/"), text: initModule(layout, namespace, exports) };
    yield { path: [...namespace.path, "__init__.pyi"].join("/"), text: initStub(namespace, exports) };
  }
}

const childNames = ({ children }: Namespace): string[] => [...children.values()].flatMap(({ path }) => path.slice(-1));

function initModule(layout: Layout, namespace: Namespace, exports: ReadonlyMap<string, string[]>): string {
  const modules = [...exports].map(([file, names]) => `${literal(file)}: ${literal(names.join(" "))},`);
  return [
    `# ${GENERATED_NOTICE}`,
    `from ${".".repeat(namespace.path.length + 1)} import _runtime`,
    "",
    `__getattr__, __dir__ = _runtime.lazy(__name__, ${literal(childNames(namespace))}, {`,
    ...indent(modules),
    "})",
    ...(namespace.path.length === 0 ? registration(layout) : []),
    "",
  ].join("\n");
}

function registration({ schema, classes }: Layout): string[] {
  const places = [...classes].map(
    ([token, { namespace, name }]) => `${literal(token)}: ${literal([...namespace.path, name].join("."))},`,
  );
  return ["", `_runtime.register_classes(__name__, ${literal(schema.version ?? "")}, {`, ...indent(places), "})"];
}

function initStub(namespace: Namespace, exports: ReadonlyMap<string, string[]>): string {
  return [
    `# ${GENERATED_NOTICE}`,
    ...childNames(namespace).map((name) => `from . import ${name} as ${name}`),
    ...[...exports].map(
      ([file, names]) => `from .${file} import ${names.map((name) => `${name} as ${name}`).join(", ")}`,
    ),
    "",
  ].join("\n");
}
