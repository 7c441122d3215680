// Measures how much of Pulumi's AWS SDK runs on the Terraform provider. The first run downloads about 3 GB into .cache.
// Usage: node scripts/aws-sdk-reach.mjs [--list], where --list names each token that is not a plain match.
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

await import("./build.mjs");
// Two folders deep, like tests/support/tools.ts, which finds the cache from where it is.
const bundle = new URL("../node_modules/.cache/aws-sdk-reach.mjs", import.meta.url);
buildSync({
  stdin: {
    contents: 'export * from "./measure.ts"; export * from "./pairs.ts";',
    resolveDir: fileURLToPath(new URL("../tests/support/aws-reach", import.meta.url)),
  },
  bundle: true,
  platform: "node",
  format: "esm",
  packages: "external",
  outfile: fileURLToPath(bundle),
});
const { PAIRS, VERDICTS, isRight, isWhole, measure } = await import(bundle);

/** Rounded down, so that a share never reads as more than it is. */
function share(findings, test) {
  const count = findings.filter(test).length;
  return `${count} of ${findings.length} (${(Math.floor((count / findings.length) * 1000) / 10).toFixed(1)}%)`;
}

for (const pair of PAIRS) {
  const measured = await measure(pair);
  if (!measured) process.exit(1);
  const { findings, unknownSettings } = measured;
  const ofKind = (kind) => findings.filter((finding) => finding.kind === kind);
  console.log(`@pulumi/aws ${pair.sdk} on hashicorp/aws ${pair.provider}`);
  console.log(`  tokens of the right type: ${share(findings, isRight)}`);
  for (const [verdict, meaning] of Object.entries(VERDICTS)) {
    console.log(`    ${meaning}: ${findings.filter((finding) => finding.verdict === verdict).length}`);
  }
  console.log(`  whole resources: ${share(ofKind("resource"), isWhole)}`);
  console.log(`  whole functions: ${share(ofKind("function"), isWhole)}`);
  console.log(`  provider settings that are refused: ${unknownSettings.join(", ") || "none"}`);
  if (findings.some(({ verdict }) => verdict === "wrong")) process.exitCode = 1;
  if (!process.argv.includes("--list")) continue;
  for (const { token, type, verdict, problems } of findings) {
    if (verdict !== "right" || problems.length > 0) console.log(`  ${verdict} ${token} ${type ?? ""}`);
    for (const problem of problems) console.log(`      ${problem}`);
  }
}
