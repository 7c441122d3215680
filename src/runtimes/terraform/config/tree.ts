// A whole configuration: the root module and, for each call, the module that its source leads to.
import type { Diagnostic } from "../../../model/diagnostic.ts";
import type { Range } from "../syntax/source.ts";
import type { Expression } from "../syntax/tree.ts";
import type { TfValue } from "../values/index.ts";
import type { Module, ModuleCall, ProviderBlock } from "./blocks.ts";
import type { StaticContext } from "./static-scope.ts";

export interface Configuration {
  readonly root: ModuleNode;
  /** Every provider that some module requires or implies, but for the built-in one, by `HOST/NAMESPACE/TYPE`. */
  readonly providers: ReadonlyMap<string, ProviderRequirement>;
  /** The value of every variable of the root module, converted and marked. */
  readonly variables: ReadonlyMap<string, TfValue>;
  readonly context: StaticContext;
  readonly warnings: readonly Diagnostic[];
}

/** A module at one place in the tree. All instances of a call with `count` or `for_each` share it. */
export interface ModuleNode {
  /** The names of the calls that lead here. Empty for the root. */
  readonly path: readonly string[];
  readonly module: Module;
  /** The value of `path.module`. */
  readonly modulePath: string;
  readonly parent?: ModuleNode;
  /** The parent's block. */
  readonly call?: ModuleCall;
  /** The call's `source` as evaluated, and for a registry module its constraint and the version that was chosen. */
  readonly origin?: { readonly source: string; readonly constraint?: string; readonly version?: string };
  /** By the name of the call. */
  readonly children: ReadonlyMap<string, ModuleNode>;
}

export interface ProviderRequirement {
  readonly source: string;
  /** The constraints of all modules, joined by commas. */
  readonly version?: string;
  /** Where it is first required or implied. */
  readonly range: Range;
}

/** The provider configuration that a reference leads to, through `providers` maps and inheritance. */
export interface ProviderBinding {
  /** `HOST/NAMESPACE/TYPE`. */
  readonly source: string;
  readonly alias?: string;
  /** The module that declares it, in which its config is evaluated. It has one instance, unless the block is empty. */
  readonly node: ModuleNode;
  /** Absent for the root's implied default configuration, which is empty. */
  readonly block?: ProviderBlock;
  /** For a block with `for_each`: which instance. */
  readonly key?: {
    readonly expression: Expression;
    /** The module that is called with it in `providers`. Absent if it is in the resource's own `provider`. */
    readonly passedTo?: ModuleNode;
  };
}

/** The node and all below it, parents first. */
export function* allNodes(node: ModuleNode): Generator<ModuleNode> {
  yield node;
  for (const child of node.children.values()) yield* allNodes(child);
}
