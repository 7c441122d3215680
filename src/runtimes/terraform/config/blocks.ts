// What a module's files declare, after overrides are merged. Expressions are kept as written, for the evaluator.

import type { Address, AddressPart, ResourceMode } from "../../../protocols/terraform/address.ts";
import type { Body } from "../syntax/body.ts";
import type { Range } from "../syntax/source.ts";
import type { Expression } from "../syntax/tree.ts";
import type { TfType, TfValue } from "../values/index.ts";
import type { CalledComponent } from "./component-module.ts";

/** The files of one folder. Every call of that folder shares it. */
export interface Module {
  /** Absolute. */
  readonly directory: string;
  /** By local name. Providers that are only implied are not here: see `providerSource`. */
  readonly requiredProviders: ReadonlyMap<string, RequiredProvider>;
  readonly backend?: Backend;
  /** By the provider's local name. */
  readonly providerMeta: ReadonlyMap<string, Body>;
  /** By `NAME` or `NAME.ALIAS`. */
  readonly providers: ReadonlyMap<string, ProviderBlock>;
  readonly variables: ReadonlyMap<string, Variable>;
  readonly locals: ReadonlyMap<string, Local>;
  readonly outputs: ReadonlyMap<string, Output>;
  readonly calls: ReadonlyMap<string, ModuleCall>;
  /** Of all three modes, and the data sources inside `check` blocks, by `blockAddress`. */
  readonly resources: ReadonlyMap<string, Resource>;
  readonly checks: ReadonlyMap<string, Check>;
  readonly moved: readonly Moved[];
  readonly removed: readonly Removed[];
  /** Only in the root module. */
  readonly imports: readonly Import[];
  /** It has no files, and stands for a component of one of the project's packages. */
  readonly component?: CalledComponent;
}

interface Declared {
  /** The block's header. */
  readonly range: Range;
}

export interface RequiredProvider extends Declared {
  readonly name: string;
  /** `HOST/NAMESPACE/TYPE`, in lower case. */
  readonly source: string;
  /** A constraint. */
  readonly version?: string;
  /** The aliases in `configuration_aliases`. */
  readonly aliases: readonly string[];
}

export interface Backend extends Declared {
  /** `cloud` for a `cloud` block. */
  readonly type: string;
  readonly body: Body;
}

export interface ProviderBlock extends Declared {
  readonly name: string;
  readonly alias?: string;
  readonly version?: string;
  readonly forEach?: Expression;
  /** Without the meta-arguments. */
  readonly body: Body;
  /** It sets nothing. In a child module, such a block gives way to what the caller passes. */
  readonly isEmpty: boolean;
}

/** `aws`, `aws.west` or `aws.by_region[each.key]`, under the module's own local name. */
export interface ProviderReference extends Declared {
  readonly name: string;
  readonly alias?: string;
  readonly key?: Expression;
}

/** A `validation`, `precondition`, `postcondition` or `assert` block. */
export interface Condition extends Declared {
  readonly condition: Expression;
  readonly errorMessage: Expression;
}

export interface Variable extends Declared {
  readonly name: string;
  readonly description?: string;
  /** With its optional attributes and their defaults. Dynamic if none is declared. */
  readonly type: TfType;
  /** Whether text from `--var` or the environment is an expression. If not, it is taken as a string. */
  readonly parsesText: boolean;
  /** Already converted to `type`. Without one, the variable is required. */
  readonly default?: TfValue;
  readonly nullable: boolean;
  readonly sensitive: boolean;
  readonly ephemeral: boolean;
  readonly deprecated?: string;
  readonly validations: readonly Condition[];
}

export interface Local extends Declared {
  readonly name: string;
  readonly value: Expression;
}

export interface Output extends Declared {
  readonly name: string;
  readonly description?: string;
  readonly value: Expression;
  readonly sensitive: boolean;
  readonly ephemeral: boolean;
  readonly deprecated?: string;
  readonly dependsOn: readonly Expression[];
  readonly preconditions: readonly Condition[];
}

/** At most one of the first three is set. */
export interface Repeatable extends Declared {
  readonly count?: Expression;
  readonly forEach?: Expression;
  /** From the `lifecycle` block. */
  readonly enabled?: Expression;
  /** Each is a static reference, in the native syntax's tree even if the file is JSON. */
  readonly dependsOn: readonly Expression[];
}

export interface ModuleCall extends Repeatable {
  readonly name: string;
  readonly source: Expression;
  readonly version?: Expression;
  /** By the called module's variable. Loading has checked that none is unknown and no required one is missing. */
  readonly inputs: ReadonlyMap<string, Expression>;
  readonly providers: readonly { readonly child: ProviderReference; readonly parent: ProviderReference }[];
}

export interface Resource extends Repeatable {
  readonly mode: ResourceMode;
  readonly type: string;
  readonly name: string;
  /** As written, or else implied by the first word of the type. */
  readonly provider: ProviderReference;
  /** Without the meta-arguments, for decoding against the provider's schema. */
  readonly body: Body;
  readonly preconditions: readonly Condition[];
  readonly postconditions: readonly Condition[];
  readonly createBeforeDestroy?: boolean;
  readonly preventDestroy: boolean;
  /** Paths of attribute names, map keys and list indexes. */
  readonly ignoreChanges: "all" | readonly IgnoredPath[];
  /** Each refers to a managed resource of this module, and its keys use only `count.index` or `each.key`. */
  readonly replaceTriggeredBy: readonly Expression[];
  readonly provisioners: readonly Provisioner[];
  /** The `check` block that this data source is inside. */
  readonly check?: string;
}

export interface IgnoredPath extends Declared {
  readonly path: readonly (string | number)[];
  /** Its last step is written as `["key"]`. */
  readonly endsWithKey: boolean;
}

/** Loading refuses every type but `local-exec`. */
export interface Provisioner extends Declared {
  readonly type: "local-exec";
  readonly when: "create" | "destroy";
  readonly onFailure: "fail" | "continue";
  /** Without `when` and `on_failure`. */
  readonly body: Body;
}

export interface Check extends Declared {
  readonly name: string;
  /** The `blockAddress` of its own data source. */
  readonly data?: string;
  readonly asserts: readonly Condition[];
}

/** Both are relative to the module that holds the block, and are of the same kind. */
export interface Moved extends Declared {
  readonly from: Address;
  readonly to: Address;
}

export interface Removed extends Declared {
  /** It has no keys. */
  readonly from: Address;
  /** Whether the objects are deleted. If not, they are only forgotten. */
  readonly destroy: boolean;
  readonly provisioners: readonly Provisioner[];
}

export interface Import extends Declared {
  /** A managed resource. Its keys, and those of the modules on the way, are expressions. */
  readonly to: { readonly module: readonly AddressPart<Expression>[]; readonly type: string } & AddressPart<Expression>;
  readonly id: Expression;
  readonly forEach?: Expression;
  readonly provider?: ProviderReference;
}
