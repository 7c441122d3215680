// Module sources and backends are needed before anything runs, so they may use only variables, locals and `path`.
import { evaluate } from "../eval/evaluate.ts";
import type { Reference } from "../eval/reference.ts";
import type { Scope } from "../eval/scope.ts";
import type { Problems } from "../syntax/problems.ts";
import { DYNAMIC, stringValue, type TfValue, ValueError } from "../values/index.ts";
import type { ModuleNode } from "./tree.ts";
import { variableValue } from "./variables.ts";

export interface StaticContext {
  /** The root module's folder. */
  readonly directory: string;
  /** The value of `path.cwd`. */
  readonly cwd: string;
  readonly workspace: string;
  /** The root module's. */
  readonly variables: ReadonlyMap<string, TfValue>;
}

const ALLOWED = "A module's source and a backend may use variables, locals, path and terraform.workspace.";

/** It evaluates a variable or a local only when that is asked for, since most cannot be known this early. */
export class StaticScope implements Scope {
  readonly host: Scope["host"];
  readonly #node: ModuleNode;
  readonly #context: StaticContext;
  readonly #caller: StaticScope | undefined;
  /** `undefined` while it is being evaluated. */
  readonly #values = new Map<string, TfValue | undefined>();

  constructor(node: ModuleNode, context: StaticContext) {
    this.host = { baseDirectory: context.directory, planning: true };
    this.#node = node;
    this.#context = context;
    this.#caller = node.parent && new StaticScope(node.parent, context);
  }

  valueOf(reference: Reference, problems: Problems): TfValue {
    const { address, range } = reference;
    if (this.#values.has(address))
      return this.#values.get(address) ?? problems.add(range, `${address} depends on itself`) ?? DYNAMIC;
    this.#values.set(address, undefined);
    const value = this.#compute(reference, problems) ?? DYNAMIC;
    this.#values.set(address, value);
    return value;
  }

  #compute(reference: Reference, problems: Problems): TfValue | undefined {
    const { address, range } = reference;
    const { module, modulePath } = this.#node;
    if (reference.kind === "var") return this.#variable(reference.name, reference, problems);
    if (reference.kind === "local") {
      const local = module.locals.get(reference.name);
      return local ? evaluate(local.value, this, problems) : problems.add(range, `${address} is not declared`);
    }
    const fixed = new Map([
      ["path.module", modulePath],
      ["path.root", "."],
      ["path.cwd", this.#context.cwd],
      ["terraform.workspace", this.#context.workspace],
    ]).get(address);
    if (fixed !== undefined) return stringValue(fixed);
    return problems.add(
      range,
      `${address} cannot be used here, because the value is needed before anything runs`,
      ALLOWED,
    );
  }

  #variable(name: string, { address, range }: Reference, problems: Problems): TfValue | undefined {
    const variable = this.#node.module.variables.get(name);
    if (!variable) return problems.add(range, `${address} is not declared`);
    if (!this.#caller) {
      const value = this.#context.variables.get(name);
      if (value?.whollyKnown) return value;
      const hint = `Set it with --var ${name}=VALUE, in terraform.tfvars or as TF_VAR_${name}.`;
      return problems.add(range, `${address} has no value, and it is needed to load the configuration`, hint);
    }
    const input = this.#node.call?.inputs.get(name);
    try {
      return variableValue(variable, input && evaluate(input, this.#caller, problems));
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      return problems.add(input?.range ?? range, `invalid value for ${address}: ${error.message}`);
    }
  }
}
