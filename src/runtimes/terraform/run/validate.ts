// The pass before any run. Every block is evaluated once with unknown variables, also those that have no instances.
import { type Diagnostic, diagnosticsOf } from "../../../model/diagnostic.ts";
import type { ObjectType } from "../../../protocols/terraform/type.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { typeOf } from "../boundary/index.ts";
import type { Condition, Module, Repeatable, Resource } from "../config/blocks.ts";
import { checkResourceReference } from "../eval/check.ts";
import { decodeBody } from "../eval/decode.ts";
import { evaluate } from "../eval/evaluate.ts";
import type { Scope } from "../eval/scope.ts";
import type { Problems } from "../syntax/problems.ts";
import type { Range } from "../syntax/source.ts";
import {
  DYNAMIC,
  EPHEMERAL,
  numberType,
  SENSITIVE,
  stringType,
  type TfValue,
  unknownValue,
  withMarks,
} from "../values/index.ts";
import { checkConditions } from "./conditions.ts";
import type { Graph } from "./graph/build.ts";
import { allGraphs, type ModuleGraph, type Node, type ProviderNode, type ResourceNode } from "./graph/node.ts";
import { settingsMayBeAsked } from "./providers.ts";
import { instancesOf, isRepeated } from "./repetition.ts";
import { decodeLocalExec } from "./resources/local-exec.ts";
import type { TerraformRun } from "./run.ts";
import type { Place } from "./scope.ts";
import { argumentValue, outputValue } from "./values.ts";

type Schemas = ReadonlyMap<Node, ObjectType>;

/** With `askProviders`, the providers validate each block too. A preview does not need that, since planning validates. */
export async function validate(
  run: TerraformRun,
  graph: Graph,
  problems: Problems,
  askProviders: boolean,
): Promise<void> {
  // The result depends on nothing that a caller gives, so one call of each module stands for all.
  const firstCalls = new Map<Module, ModuleGraph>(allGraphs(graph.root).map((each) => [each.config.module, each]));
  const nodes = graph.nodes.filter((node) => firstCalls.get(node.graph.config.module) === node.graph);
  const schemas = await loadSchemas(run, nodes, problems);

  const validation = new Validation(run, schemas, problems);
  for (const node of nodes) validation.visit(node);
  if (!askProviders || problems.count > 0) return;
  for (const [node, config] of validation.configs) {
    const found = await (node.kind === "provider"
      ? run.boundary.validateSettings(node.packageName, config)
      : run.boundary.validate(node.provider.node.packageName, node.resource.mode, node.resource.type, config));
    addDiagnostics(found, node.range, problems);
  }
}

async function loadSchemas(run: TerraformRun, nodes: readonly Node[], problems: Problems): Promise<Schemas> {
  const schemas = new Map<Node, ObjectType>();
  const schemaOf = async (node: Node): Promise<ObjectType | undefined> => {
    if (node.graph.config.module.component) return undefined;
    if (node.kind === "resource")
      return run.boundary.schema(node.provider.node.packageName, node.resource.mode, node.resource.type);
    return node.kind === "provider" && node.block?.isEmpty === false
      ? run.boundary.settingsSchema(node.packageName)
      : undefined;
  };
  // A provider that cannot be installed fails every block that uses it.
  const reported = new Set<string>();
  const load = async (node: Node): Promise<void> => {
    const schema = await schemaOf(node).catch((error: unknown) => {
      if (!reported.has(String(error))) addDiagnostics(diagnosticsOf(error), node.range, problems);
      return void reported.add(String(error));
    });
    if (schema) schemas.set(node, schema);
  };
  await Promise.all(nodes.filter(({ kind }) => kind === "resource" || kind === "provider").map(load));
  return schemas;
}

function addDiagnostics(diagnostics: readonly Diagnostic[], range: Range, problems: Problems): void {
  for (const { severity, message, path, detail, hint } of diagnostics) {
    const text = path?.length ? `\`${path.join(".")}\`: ${message}` : message;
    const more = [detail, hint].filter(Boolean).join("\n") || undefined;
    if (severity === "error" || severity === "warning")
      problems.addAll([{ severity, range, message: text, hint: more }]);
  }
}

class Validation {
  readonly configs = new Map<ResourceNode | ProviderNode, TfValue>();
  readonly #run: TerraformRun;
  readonly #schemas: Schemas;
  readonly #problems: Problems;
  readonly #locals = new Map<Node, TfValue>();

  constructor(run: TerraformRun, schemas: Schemas, problems: Problems) {
    this.#run = run;
    this.#schemas = schemas;
    this.#problems = problems;
  }

  visit(node: Node): void {
    const problems = this.#problems;
    const scope = this.#scope(node);
    if (node.kind === "local") this.#locals.set(node, evaluate(node.local.value, scope, problems));
    else if (node.kind === "validation") this.#conditions(node.argument.variable.validations, scope);
    else if (node.kind === "check") this.#conditions(node.check.asserts, scope);
    else if (node.kind === "resource") this.#resource(node);
    else if (node.kind === "output") {
      this.#conditions(node.output.preconditions, scope);
      outputValue(node.output, !node.graph.call && !this.#run.options.caller, scope, problems);
    } else if (node.kind === "call") {
      const inner = this.#scope(node, this.#repetition(node, node.call));
      for (const [name, expression] of node.call.inputs) {
        const variable = node.child.config.module.variables.get(name);
        if (variable) argumentValue(variable, expression, inner, problems);
      }
    } else if (node.kind === "provider" && node.block) {
      const inner = this.#scope(node, this.#repetition(node, node.block));
      const schema = this.#schemas.get(node);
      if (schema) this.configs.set(node, decodeBody(node.block.body, settingsMayBeAsked(schema), inner, problems));
    }
  }

  #resource(node: ResourceNode): void {
    const { resource } = node;
    const schema = this.#schemas.get(node);
    if (!schema) return;
    const place = this.#repetition(node, resource);
    const scope = this.#scope(node, place);
    const withSelf = this.#scope(node, { ...place, self: unknownValue(typeOf(schema)) });
    this.configs.set(node, decodeBody(resource.body, schema, scope, this.#problems));
    this.#conditions(resource.preconditions, scope);
    this.#conditions(resource.postconditions, withSelf);
    for (const trigger of resource.replaceTriggeredBy) evaluate(trigger, scope, this.#problems);
    for (const { body } of resource.provisioners) decodeLocalExec(body, withSelf, this.#problems);
    checkIgnoredPaths(resource, schema, this.#problems);
  }

  /** Only their types are checked. A false one is left to the run, where the block may have no instances. */
  #conditions(conditions: readonly Condition[], scope: Scope): void {
    checkConditions(conditions, undefined, scope, this.#problems);
  }

  #repetition(node: Node, block: Pick<Repeatable, "count" | "forEach" | "enabled">): Pick<Place, "each"> {
    instancesOf(block, this.#scope(node), this.#problems);
    if (block.count) return { each: { "count.index": unknownValue(numberType) } };
    return block.forEach ? { each: { "each.key": unknownValue(stringType), "each.value": DYNAMIC } } : {};
  }

  #scope({ graph }: Node, place?: Pick<Place, "each" | "self">): Scope {
    const values = { get: (address: string) => this.#valueOf(graph.named.get(address)) };
    const scope = this.#run.scope({ module: graph.config, values, ...place });
    return {
      host: scope.host && { ...scope.host, planning: true, planTimestamp: undefined },
      providerFunction: scope.providerFunction,
      valueOf: (reference, problems) => {
        const node = graph.named.get(reference.address);
        const schema = node && this.#schemas.get(node);
        const before = problems.count;
        if (schema && node.kind === "resource")
          checkResourceReference(reference, schema, isRepeated(node.resource), problems);
        const value = problems.count > before ? DYNAMIC : scope.valueOf(reference, problems);
        return reference.address === "terraform.applying" ? withMarks(unknownValue(value.type), value.marks) : value;
      },
    };
  }

  #valueOf(node: Node | undefined): TfValue {
    if (node?.kind === "local") return this.#locals.get(node) ?? DYNAMIC;
    if (node?.kind === "validation") return this.#valueOf(node.argument);
    if (node?.kind === "argument") {
      const { type, sensitive, ephemeral } = node.variable;
      return withMarks(unknownValue(type), (sensitive ? SENSITIVE : 0) | (ephemeral ? EPHEMERAL : 0));
    }
    const schema =
      node?.kind === "resource" && !isRepeated(node.resource) && !node.resource.enabled && this.#schemas.get(node);
    return schema ? unknownValue(typeOf(schema)) : DYNAMIC;
  }
}

function checkIgnoredPaths({ ignoreChanges, type }: Resource, { byKey }: ObjectType, problems: Problems): void {
  for (const { path, range } of ignoreChanges === "all" ? [] : ignoreChanges) {
    const name = String(path[0]);
    if (!byKey.has(name)) problems.add(range, `${type} has no argument "${name}"`, didYouMean(name, byKey.keys()));
  }
}
