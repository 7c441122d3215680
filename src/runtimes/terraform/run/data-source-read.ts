import type { ResourceAddress } from "../../../protocols/terraform/address.ts";
import type { TfValue } from "../values/index.ts";

export interface DataSourceRead {
  readonly address: ResourceAddress;
  readonly packageName: string;
  readonly value: TfValue;
  /** Why it cannot be read before the update, if it cannot. */
  readonly waitsFor: "config" | "dependency" | undefined;
}
