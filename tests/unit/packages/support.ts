import type { Package } from "plinth";
import type { ValueMap } from "../../../src/model/value.ts";
import { packageFromDefinition } from "../../../src/providers/module/package.ts";
import { ProviderDriver } from "../../support/provider-driver.ts";

export const open = (defined: Package) => packageFromDefinition(defined, { directory: "/project", environment: {} });
export const unconfigured = (defined: Package) => new ProviderDriver(open(defined));
export const serve = (defined: Package, config?: ValueMap) => unconfigured(defined).configure(config);

export const THING = "acme:index:Thing";
export const thingOf = async (defined: Package, config?: ValueMap) => (await serve(defined, config)).resource(THING);
