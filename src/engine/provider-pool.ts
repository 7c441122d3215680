import type { PackageSource } from "../model/provider.ts";

export class ProviderPool {
  readonly source: PackageSource;
  constructor(source: PackageSource) {
    this.source = source;
  }
  async close(): Promise<void> {}
}
