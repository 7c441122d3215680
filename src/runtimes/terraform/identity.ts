// The URNs, types and names that Terraform's addresses have in Plinth's state. Runs and state imports both use them.

import type { RunInfo } from "../../model/monitor.ts";
import { MODULE_TYPE } from "../../model/terraform.ts";
import { makeUrn, providerType, type Urn } from "../../model/urn.ts";
import {
  formatModuleAddress,
  formatProviderAddress,
  formatResourceAddress,
  type ModuleAddress,
  type ProviderConfigAddress,
  type ResourceAddress,
} from "../../protocols/terraform/address.ts";

export { MODULE_TYPE };

/**
 * An internal component that depends on many resources, so that whatever depends on all of them needs one edge. It is
 * a child of the stack, and its name means nothing.
 */
export const GROUP_TYPE = "terraform:index:Dependencies";

/** A dependency on more resources than this goes through a group. */
export const MAX_DIRECT_DEPENDENCIES = 8;

export interface Identity {
  readonly urn: Urn;
  readonly type: string;
  /** The whole address. */
  readonly name: string;
  readonly parent: Urn;
}

type Stack = Pick<RunInfo, "stack" | "project" | "stackUrn">;

function identity({ stack, project }: Stack, type: string, name: string, parent: Urn): Identity {
  return { urn: makeUrn({ stack, project, type, name, parent }), type, name, parent };
}

/** The root module is the stack. */
export function moduleUrn(stack: Stack, module: ModuleAddress): Urn {
  return module.length === 0 ? stack.stackUrn : moduleIdentity(stack, module).urn;
}

export function moduleIdentity(stack: Stack, module: ModuleAddress): Identity {
  return identity(stack, MODULE_TYPE, formatModuleAddress(module), moduleUrn(stack, module.slice(0, -1)));
}

/** Only managed resources have records. `token` is the type's token in its provider's package. */
export function resourceIdentity(stack: Stack, address: ResourceAddress, token: string): Identity {
  return identity(stack, token, formatResourceAddress(address), moduleUrn(stack, address.module));
}

/**
 * Every provider configuration that a resource uses is an internal record, also the empty one that is only implied.
 * `address.source` is the name of the package, such as `hashicorp/aws`.
 */
export function providerIdentity(stack: Stack, address: ProviderConfigAddress): Identity {
  return identity(
    stack,
    providerType(address.source),
    formatProviderAddress(address),
    moduleUrn(stack, address.module),
  );
}

export function groupIdentity(stack: Stack, name: string): Identity {
  return identity(stack, GROUP_TYPE, name, stack.stackUrn);
}
