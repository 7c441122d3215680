// A pack's config: the file of `--policy-pack-config`, laid over the pack's own defaults.

import { readFile } from "node:fs/promises";
import { decodeText } from "../../host/text.ts";
import { type Diagnostic, messageOf, PlinthError } from "../../model/diagnostic.ts";
import { parseJsonFile } from "../../model/json-text.ts";
import type { Json, JsonObject } from "../../model/value-json.ts";
import type { AnalyzerInfo, EnforcementLevel, PolicyInfo } from "../../protocols/pulumi/gen/analyzer.ts";
import { readStruct } from "../../protocols/pulumi/struct.ts";
import { didYouMean } from "../../util/suggest.ts";

export interface PolicySettings {
  readonly level?: EnforcementLevel;
  readonly properties: JsonObject;
}

export interface ConfigFile {
  readonly file: string;
  readonly policies: ReadonlyMap<string, PolicySettings>;
}

/** In place of a policy's name, it sets the level of every policy. */
const ALL = "all";
const LEVELS = ["advisory", "mandatory", "remediate", "disabled"];

const isObject = (json: Json | undefined): json is JsonObject =>
  typeof json === "object" && json !== null && !Array.isArray(json);

export async function readConfigFile(file: string): Promise<ConfigFile> {
  const refuse = (problem: string, hint?: string): PlinthError =>
    new PlinthError(`the policy pack's config ${problem}`, { source: { file }, hint });
  const bytes = await readFile(file).catch((error: unknown) => {
    throw refuse(`cannot be read: ${messageOf(error)}`);
  });
  const text = decodeText(bytes, file);
  const json = (text.trim() === "" ? {} : parseJsonFile(text, file, "the policy pack's config")) as Json;
  if (!isObject(json)) throw refuse("must be a JSON object, with a key for each policy");
  if (Array.isArray(json.environments)) throw refuse("names ESC `environments`, which are not supported");
  const policies = Object.entries(json).map(([name, given]): [string, PolicySettings] => {
    const { enforcementLevel: level, ...properties }: JsonObject = isObject(given)
      ? given
      : { enforcementLevel: given };
    if (level === undefined) return [name, { properties }];
    if (typeof level !== "string" || !LEVELS.includes(level))
      throw refuse(`gives "${name}" an enforcement level that does not exist`, `The levels are ${LEVELS.join(", ")}.`);
    return [name, { level: level.toUpperCase() as EnforcementLevel, properties }];
  });
  return { file, policies: new Map(policies) };
}

/** The settings of each policy: its schema's defaults, then the pack's initial config, then the file. */
export async function resolveConfig(info: AnalyzerInfo, given?: ConfigFile): Promise<Map<string, PolicySettings>> {
  const initial = new Map(
    [...info.initialConfig].map(([name, { level, properties }]): [string, PolicySettings] => [
      name,
      { level, properties: properties ? readStruct(properties) : {} },
    ]),
  );
  const resolved = new Map<string, PolicySettings>();
  for (const policy of info.policies) {
    let { level } = policy;
    let properties = defaultsOf(policy);
    for (const layer of given ? [initial, given.policies] : [initial]) {
      level = layer.get(policy.name)?.level ?? layer.get(ALL)?.level ?? level;
      properties = { ...properties, ...layer.get(policy.name)?.properties };
    }
    const problems = await schemaProblems(policy, properties);
    if (problems.length > 0) {
      throw new PlinthError(`the config of the policy ${info.name}/${policy.name} is not valid`, {
        detail: problems.join("\n"),
        source: given && { file: given.file },
        hint: given ? undefined : "Give its settings in a JSON file, with --policy-pack-config.",
      });
    }
    resolved.set(policy.name, { level, properties });
  }
  return resolved;
}

/** A misspelt name would leave its policy at a level that nobody meant. */
export function unknownPolicies(info: AnalyzerInfo, { file, policies }: ConfigFile): Diagnostic[] {
  const known = [ALL, ...info.policies.map(({ name }) => name)];
  return [...policies.keys()]
    .filter((name) => !known.includes(name))
    .map((name) => ({
      severity: "warning",
      message: `the policy pack ${info.name} has no policy "${name}"`,
      source: { file },
      hint: didYouMean(name, known),
    }));
}

function defaultsOf({ schema }: PolicyInfo): JsonObject {
  return Object.fromEntries(
    Object.entries(schema ? readStruct(schema.properties) : {}).flatMap(([name, property]) =>
      isObject(property) && property.default !== undefined ? [[name, property.default]] : [],
    ),
  );
}

async function schemaProblems({ schema }: PolicyInfo, settings: JsonObject): Promise<string[]> {
  if (!schema) return [];
  const { Ajv } = await import("ajv");
  const ajv = new Ajv({ allErrors: true, strict: false, validateFormats: false, validateSchema: false });
  ajv.validate({ type: "object", properties: readStruct(schema.properties), required: schema.required }, settings);
  return (ajv.errors ?? []).map(({ instancePath, message }) => `${instancePath.slice(1) || "it"} ${message}`);
}
