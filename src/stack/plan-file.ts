import { resolve } from "node:path";
import type { ChangePlan } from "../engine/approval/change-plan.ts";
import { decodePlan, encodePlan } from "../engine/approval/plan-json.ts";
import { writeAtomically } from "../host/files.ts";
import { messageOf, PlinthError } from "../model/diagnostic.ts";
import type { ValueMap } from "../model/value.ts";
import { decodeMap, encodeMap, type JsonObject, type SecretOpener } from "../model/value-json.ts";
import { checksumOf } from "../state/format.ts";
import type { State } from "../state/load.ts";
import { SecretIds } from "../state/secret-echoes.ts";
import type { Cipher } from "../state/secrets/cipher.ts";
import type { SecretsSettings } from "../state/secrets/keyring.ts";
import { openWith, sealed } from "../state/secrets/sealing.ts";
import { readableJson, readStoredFile } from "../state/size.ts";
import type { StackStorage } from "./storage.ts";

const PLAN_FORMAT = 2;
const PREVIEW_AGAIN = "Nothing was changed. Make a new plan with: plinth preview --save-plan FILE";

interface PlanFile {
  readonly plinthPlan: number;
  /** `PROJECT/STACK`. */
  readonly stack: string;
  /** The fingerprint of the state that was previewed. */
  readonly state: string;
  /** Only if the plan holds a secret. */
  readonly secrets?: SecretsSettings;
  readonly checksum: string;
  readonly plan: ReturnType<typeof encodePlan>;
  /** Only for a Terraform configuration. */
  readonly settings?: Omit<PlanSettings, "variables"> & { readonly variables: JsonObject };
}

/** What a preview was run with, so that `up --plan` need not be told again. */
export interface PlanSettings {
  readonly variables: ValueMap;
  readonly refresh: boolean;
  /** What `plantimestamp()` gave. */
  readonly timestamp?: string;
}

const fullName = (storage: StackStorage): string => `${storage.project.name}/${storage.name}`;

/** `records` are those that the preview ended with, which tell whether an imported ID holds a secret. */
export async function writePlan(
  path: string,
  plan: ChangePlan,
  storage: StackStorage,
  state: State,
  settings?: PlanSettings,
  records: State["records"] = [],
): Promise<void> {
  const hides = new SecretIds([...state.records, ...records]).hiddenIn(undefined);
  let secrets: SecretsSettings | undefined;
  const unlock = async (): Promise<Cipher> => {
    const key = await storage.keyring.key(state.secrets ?? (await storage.keySettings()));
    secrets = key.settings;
    return key.cipher;
  };
  const encoded = await sealed(unlock, (encoding) => ({
    plan: encodePlan(plan, { ...encoding, hides }),
    settings: settings && { ...settings, variables: encodeMap(settings.variables, encoding) },
  }));
  const file: PlanFile = {
    plinthPlan: PLAN_FORMAT,
    stack: fullName(storage),
    state: state.fingerprint,
    secrets,
    checksum: checksumOfContent(encoded),
    ...encoded,
  };
  await writeAtomically(resolve(path), readableJson(file, 2, "the plan")).catch((error: unknown) => {
    throw new PlinthError(`the plan cannot be written to ${path}: ${messageOf(error)}`);
  });
}

export async function readPlan(path: string, storage: StackStorage, state: State): Promise<ChangePlan> {
  const file = await readPlanFile(path, storage);
  if (file.state !== state.fingerprint) throw refusal(path, "the stack's state has changed since the plan was saved");
  return decodePlan(file.plan, await openerOf(file, storage));
}

export async function readPlanSettings(path: string, storage: StackStorage): Promise<PlanSettings | undefined> {
  const file = await readPlanFile(path, storage);
  const { settings } = file;
  return settings && { ...settings, variables: decodeMap(settings.variables, await openerOf(file, storage)) };
}

const openerOf = async ({ secrets }: PlanFile, { keyring }: StackStorage): Promise<SecretOpener> =>
  openWith(secrets && (await keyring.key(secrets)).cipher);

const checksumOfContent = ({ plan, settings }: Partial<PlanFile>): string =>
  checksumOf(JSON.stringify(plan) + (settings ? JSON.stringify(settings) : ""));

const refusal = (path: string, problem: string): PlinthError =>
  new PlinthError(problem, { source: { file: resolve(path) }, hint: PREVIEW_AGAIN });

async function readPlanFile(path: string, storage: StackStorage): Promise<PlanFile> {
  const refuse = (problem: string): PlinthError => refusal(path, problem);
  const text = await readStoredFile(path).catch((error: unknown) => {
    throw refuse(`the plan cannot be read: ${messageOf(error)}`);
  });
  if (text === undefined) throw refuse("the plan cannot be read: there is no such file");
  const file = tryParse(text);
  if (typeof file?.plinthPlan !== "number" || !file.plan) throw refuse("this is not a plan that Plinth saved");
  if (file.plinthPlan > PLAN_FORMAT)
    throw refuse(`the plan has format version ${file.plinthPlan}, and this Plinth reads up to ${PLAN_FORMAT}`);
  if (file.checksum !== checksumOfContent(file)) throw refuse("the plan was changed after it was saved");
  if (file.stack !== fullName(storage))
    throw refuse(`the plan is for the stack ${file.stack}, not ${fullName(storage)}`);
  return file as PlanFile;
}

function tryParse(text: string): Partial<PlanFile> | null {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, "")) as Partial<PlanFile> | null;
  } catch {
    return null;
  }
}
