// The rest of the matrix, with Go, is in tests/heavy/plugins.
import { describe } from "vitest";
import { componentScenario } from "../../support/components.ts";
import { pulumiPython } from "../../support/pulumi.ts";

describe.skipIf(!(await pulumiPython()))("components across languages", () => {
  componentScenario("plinth", ["kitts", "kitnode", "kitpy"]);
});
