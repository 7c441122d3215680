import { describe } from "vitest";
import { componentScenario, unknownProviderScenario } from "../../support/components.ts";
import { pulumiGo, pulumiPython } from "../../support/pulumi.ts";

const KITS = ["kitts", "kitnode", "kitpy", "kitgo"];

describe.skipIf(!(await pulumiPython()) || !(await pulumiGo()))("components across languages", () => {
  for (const runtime of ["plinth", "nodejs", "python", "go"] as const) {
    componentScenario(runtime, KITS);
    unknownProviderScenario(runtime, KITS);
  }
});
