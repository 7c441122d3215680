export type { PackageHost } from "../../sdk/package/context.ts";
