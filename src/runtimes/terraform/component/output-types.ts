// Works out the types of a module's outputs, which the language does not declare.
import { type ProviderBoundary, typeOf } from "../boundary/index.ts";
import type { Repeatable } from "../config/blocks.ts";
import { evaluate } from "../eval/evaluate.ts";
import type { Scope } from "../eval/scope.ts";
import type { Node, ValueNode } from "../run/graph/node.ts";
import { Problems } from "../syntax/problems.ts";
import type { Expression } from "../syntax/tree.ts";
import {
  DYNAMIC,
  dynamicType,
  listType,
  mapType,
  objectType,
  stringType,
  type TfType,
  type TfValue,
  typesEqual,
  unknownValue,
  withoutOptional,
} from "../values/index.ts";
import type { LoadedModule } from "./load.ts";

/** Each gives one of its arguments, or their items. The evaluator cannot tell which while they are unknown. */
const PASSES_ON = new Set(["try", "coalesce", "coalescelist", "concat", "sensitive", "nonsensitive"]);

/** By the output's name. Where the type depends on values, it is dynamic. */
export async function outputTypes(
  { configuration, graph }: LoadedModule,
  boundary: ProviderBoundary,
): Promise<Map<string, TfType>> {
  const types = new Map<Node | undefined, TfType>();
  const scopeOf = ({ uses }: Node): Scope => ({
    host: { baseDirectory: configuration.context.directory, planning: true },
    valueOf({ kind, address }): TfValue {
      if (kind === "path") return unknownValue(stringType);
      const type = types.get(uses.find((node: ValueNode) => node.address === address));
      return type ? unknownValue(type) : DYNAMIC;
    },
  });
  const typeOfNode = async (node: Node): Promise<TfType | undefined> => {
    if (node.kind === "argument") return withoutOptional(node.variable.type);
    if (node.kind === "validation") return withoutOptional(node.argument.variable.type);
    if (node.kind === "local") return infer(node.local.value, scopeOf(node));
    if (node.kind === "output") return infer(node.output.value, scopeOf(node));
    if (node.kind === "module") {
      const outputs = node.outputs.map((each) => [each.output.name, types.get(each) ?? dynamicType] as const);
      return repeated(node.call.call, objectType(outputs));
    }
    if (node.kind !== "resource") return undefined;
    const { mode, type } = node.resource;
    return repeated(node.resource, typeOf(await boundary.schema(node.provider.node.packageName, mode, type)));
  };
  for (const node of graph.nodes) types.set(node, (await typeOfNode(node)) ?? dynamicType);
  return new Map([...graph.root.outputs].map(([name, node]) => [name, types.get(node) ?? dynamicType]));
}

const repeated = ({ count, forEach }: Repeatable, type: TfType): TfType =>
  count ? listType(type) : forEach ? mapType(type) : type;

function infer(expression: Expression, scope: Scope): TfType {
  if (expression.kind === "parentheses" || expression.kind === "interpolation") return infer(expression.inner, scope);
  if (expression.kind === "conditional") return commonType([expression.whenTrue, expression.whenFalse], scope);
  if (expression.kind === "call" && PASSES_ON.has(expression.name) && !expression.expandsLast)
    return commonType(expression.args, scope);
  if (expression.kind === "for") return expression.key ? mapType(dynamicType) : listType(dynamicType);
  const problems = new Problems();
  const { type } = evaluate(expression, scope, problems);
  return problems.count > 0 ? dynamicType : type;
}

/** `null`, `[]` and `{}` stand for a missing value of any type, and so are ignored. */
function commonType(choices: readonly Expression[], scope: Scope): TfType {
  const isPlaceholder = (each: Expression): boolean =>
    each.kind === "literal" ? each.value === null : "items" in each && each.items.length === 0;
  const [first = dynamicType, ...others] = choices
    .filter((each) => !isPlaceholder(each))
    .map((each) => infer(each, scope));
  return others.every((other) => typesEqual(first, other)) ? first : dynamicType;
}
