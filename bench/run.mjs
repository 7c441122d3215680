// Runs the cases in bench/cases, or those named on the command line: npm run bench -- scaling
//
// A case's default export is an async generator of results:
//   { title, measured: { NAME: { seconds, megabytes } }, ratio: [NAME, NAME], atMost | atLeast: NUMBER }
// The ratio is the first one's time over the second one's, and `atMost` or `atLeast` is its target.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { ROUNDS } from "./harness.mjs";

const available = readdirSync(new URL("cases", import.meta.url)).flatMap((file) => /^(.*)\.mjs$/.exec(file)?.[1] ?? []);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : available;
const unknown = chosen.find((name) => !available.includes(name));
if (unknown) {
  console.error(`There is no case "${unknown}". The cases are: ${available.join(", ")}`);
  process.exit(1);
}

function print({ title, measured, ratio, atMost, atLeast }) {
  console.log(`\n${title}`);
  for (const [name, { seconds, megabytes }] of Object.entries(measured)) {
    const memory = megabytes ? `${megabytes.toFixed(0).padStart(7)} MB` : "";
    console.log(`  ${name.padEnd(36)}${seconds.toFixed(2).padStart(8)} s${memory}`);
  }
  if (!ratio) return;
  const value = measured[ratio[0]].seconds / measured[ratio[1]].seconds;
  const met = value <= (atMost ?? value) && value >= (atLeast ?? value);
  const target = atMost === undefined ? atLeast && `at least ${atLeast}` : `at most ${atMost}`;
  console.log(
    `  ${ratio.join(" / ")} = ${value.toFixed(2)}${target ? ` (target: ${target}, ${met ? "met" : "MISSED"})` : ""}`,
  );
}

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}; medians of ${ROUNDS} rounds`);
for (const name of chosen) {
  try {
    const { default: results } = await import(`./cases/${name}.mjs`);
    for await (const result of results()) print(result);
  } catch (error) {
    console.error(`\nThe case "${name}" failed: ${error.stack}`);
    process.exitCode = 1;
  }
}
