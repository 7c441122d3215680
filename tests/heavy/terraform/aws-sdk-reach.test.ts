import { describe, expect, it } from "vitest";
import { type Finding, isRight, isWhole, measure } from "../../support/aws-reach/measure.ts";
import { PAIRS } from "../../support/aws-reach/pairs.ts";

const share = (findings: Finding[], test: (finding: Finding) => boolean) =>
  findings.filter(test).length / findings.length;

for (const pair of PAIRS) {
  const findings = (await measure(pair))?.findings ?? [];

  describe.skipIf(findings.length === 0)(`@pulumi/aws ${pair.sdk} on provider ${pair.provider}`, () => {
    it("has no token that resolves to a wrong type, and 99% that resolve to the right one", () => {
      expect(findings.length).toBeGreaterThan(2000);
      expect(findings.filter(({ verdict }) => verdict === "wrong")).toEqual([]);
      expect(share(findings, isRight)).toBeGreaterThanOrEqual(0.99);
    });

    it.each(["resource", "function"])("has 97% of its %ss match in every property", (kind) => {
      const members = findings.filter((finding) => finding.kind === kind);
      expect(share(members, isWhole)).toBeGreaterThanOrEqual(0.97);
    });
  });
}
