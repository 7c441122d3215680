import { resolve } from "node:path";
import { PlinthError } from "../model/diagnostic.ts";
import type { PolicyPackLauncher } from "../model/policy.ts";
import { loadPolicyPack } from "../runtimes/policy/pack.ts";
import type { UpOptions } from "./options.ts";
import type { StackStorage } from "./storage.ts";

/** The packs that an operation's options name, each with the config file at the same position. */
export async function loadPolicyPacks(
  storage: StackStorage,
  { policyPacks = [], policyPackConfigs = [] }: UpOptions,
): Promise<PolicyPackLauncher[]> {
  if (policyPackConfigs.length > 0 && policyPackConfigs.length !== policyPacks.length) {
    throw new PlinthError("the numbers of policy packs and of their config files differ", {
      hint: "Give one --policy-pack-config for each --policy-pack, in the same order, or none at all.",
    });
  }
  const { tags = {} } = await storage.state.read({ secrets: "sealed" });
  const host = { environment: storage.workspace.context.environment, tags };
  return Promise.all(
    policyPacks.map((folder, index) => {
      const config = policyPackConfigs[index];
      return loadPolicyPack(resolve(folder), config ? resolve(config) : undefined, host);
    }),
  );
}
