import type { ModuleGraph, ValueNode } from "./graph/node.ts";
import { ModuleInstance, type Outcome } from "./module-instance.ts";
import { evaluateModuleValue } from "./modules.ts";
import { evaluateResource } from "./resources/block.ts";
import type { TerraformRun } from "./run.ts";
import { evaluateArgument, evaluateLocal, evaluateOutput, evaluateValidation } from "./values.ts";

export function rootInstance(run: TerraformRun, graph: ModuleGraph): ModuleInstance {
  return new ModuleInstance(run, graph, evaluateNode);
}

function evaluateNode(module: ModuleInstance, node: ValueNode): Promise<Outcome> {
  switch (node.kind) {
    case "argument":
      return evaluateArgument(module, node);
    case "validation":
      return evaluateValidation(module, node);
    case "local":
      return evaluateLocal(module, node);
    case "output":
      return evaluateOutput(module, node);
    case "resource":
      return evaluateResource(module, node);
    case "module":
      return evaluateModuleValue(module, node);
  }
}
