import type { DiagnosticContext } from "../../../../model/diagnostic.ts";
import { formatKey, type ResourceAddress } from "../../../../protocols/terraform/address.ts";
import type { ObjectType } from "../../../../protocols/terraform/type.ts";
import type { ProviderMeta } from "../../boundary/index.ts";
import type { Condition } from "../../config/blocks.ts";
import { decodeBody } from "../../eval/decode.ts";
import type { TfValue } from "../../values/index.ts";
import type { ResourceNode } from "../graph/node.ts";
import type { Inputs, ModuleInstance } from "../module-instance.ts";
import type { Each } from "../repetition.ts";
import { eachValues, type Place } from "../scope.ts";
import type { SecretCopies } from "../secret-copies.ts";

/** A resource block in one module instance, once everything that it uses is evaluated. */
export interface BlockSite {
  readonly module: ModuleInstance;
  readonly node: ResourceNode;
  readonly inputs: Inputs;
  readonly schema: ObjectType;
  readonly secrets: SecretCopies;
  readonly providerMeta: ProviderMeta | undefined;
}

/** One instance of such a block. */
export class InstanceSite {
  readonly block: BlockSite;
  readonly each: Each;
  readonly address: ResourceAddress;
  /** The address as text. */
  readonly name: string;
  readonly place: Place;

  constructor(block: BlockSite, each: Each) {
    const { module, node, inputs } = block;
    const { mode, type, name } = node.resource;
    this.block = block;
    this.each = each;
    this.address = { module: module.address, mode, type, name, key: each.key };
    this.name = module.qualify(node.address + formatKey(each.key));
    this.place = { ...inputs.place, each: eachValues(each) };
  }

  /** Checks the preconditions, and then evaluates the arguments. */
  async config(context?: DiagnosticContext): Promise<TfValue> {
    const { module, node, schema } = this.block;
    await this.#check(node.resource.preconditions, "precondition", this.place);
    return module.run.evaluate(
      this.place,
      (scope, problems) => decodeBody(node.resource.body, schema, scope, problems),
      context,
    );
  }

  checkPostconditions(self: TfValue): Promise<void> {
    return this.#check(this.block.node.resource.postconditions, "postcondition", { ...this.place, self });
  }

  async #check(conditions: readonly Condition[], kind: string, place: Place): Promise<void> {
    const { module, node } = this.block;
    // A failed condition must not stand in the way of a destroy.
    if (conditions.length === 0 || module.run.readsState) return;
    const severity = node.resource.check === undefined ? undefined : "warning";
    const failure = { message: `a ${kind} of ${this.name} failed`, severity } as const;
    await module.run.check({ module, node, key: this.each.key }, place, conditions, failure);
  }
}
