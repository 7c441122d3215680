import { gitHost } from "../../packages/module-pins.ts";
import { yamlRuntime } from "../../packages/yaml-program.ts";
import type { Runtime } from "./table.ts";

export const yamlProjectRuntime: Runtime = (context, { purpose }) =>
  yamlRuntime(context, gitHost(context), purpose === "validate");
