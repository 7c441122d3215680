// The calls that Plinth makes to the random provider, from a bare loop: no program, engine, state or display.
//   node floor.mjs create|plan|destroy COUNT PARALLEL EXECUTABLE
// It keeps the provider's answers in floor.json, which `plan` and `destroy` start from.
import { readFileSync, writeFileSync } from "node:fs";
import { decode, encode } from "@msgpack/msgpack";
import { CAPABILITIES, NO_BYTES, startClient } from "../src/protocols/terraform/client.ts";

const [work, count, parallel, executable] = process.argv.slice(2);
const client = await startClient({ address: "hashicorp/random", executable, directory: ".", environment: process.env });

async function call(name, request) {
  const common = { type: "random_id", private: NO_BYTES, identity: NO_BYTES, capabilities: CAPABILITIES };
  const response = await client.call(name, Object.assign(common, request));
  if (response.diagnostics.length > 0) throw new Error(JSON.stringify(response.diagnostics));
  return response.state;
}

const packed = (msgpack) => ({ msgpack, json: NO_BYTES });
const NOTHING = packed(encode(null));
const UNSET = { b64_std: null, b64_url: null, dec: null, hex: null, id: null, prefix: null };
const configOf = (i) => packed(encode({ byte_length: 8, keepers: { text: i + "x".repeat(500) }, ...UNSET }));

const stored = work === "create" ? [] : JSON.parse(readFileSync("floor.json", "utf8"));
const priorOf = (i) => packed(Buffer.from(stored[i], "base64"));

const STEPS = {
  async create(i) {
    const config = configOf(i);
    await call("validate", { config });
    const planned = await call("plan", { prior: NOTHING, proposed: config, config });
    const state = await call("apply", { prior: NOTHING, planned, config });
    stored[i] = Buffer.from(state.msgpack).toString("base64");
  },
  async plan(i) {
    const prior = priorOf(i);
    const planned = await call("plan", { prior, proposed: prior, config: configOf(i) });
    if (i === 0 && decode(planned.msgpack).id !== decode(prior.msgpack).id) throw new Error("it planned a change");
  },
  async destroy(i) {
    const prior = priorOf(i);
    await call("plan", { prior, proposed: NOTHING, config: NOTHING });
    await call("apply", { prior, planned: NOTHING, config: NOTHING });
  },
};

await call("validateSettings", { config: packed(encode({})) });
await call("configure", { terraformVersion: "1.11.0", config: packed(encode({})) });
let next = 0;
const worker = async () => {
  while (next < Number(count)) await STEPS[work](next++);
};
await Promise.all(Array.from({ length: Number(parallel) }, worker));
if (work === "create") writeFileSync("floor.json", JSON.stringify(stored));
await client.close();
