import { diffProperties } from "../../../model/diff.ts";
import { isMissingSettings } from "../../../model/provider-error.ts";
import { packageOf, parseUrn } from "../../../model/urn.ts";
import type { ValueMap } from "../../../model/value.ts";
import { decodeProperties, decodeUrn } from "../decode.ts";
import { contextOf, encode, type ProviderHandlers, type Served } from "./served.ts";

/** Pulumi keeps these among a provider's settings, though they only say which plugin to start. */
const BOOKKEEPING: ReadonlySet<string> = new Set(["version", "pluginDownloadURL", "__internal"]);

function split(bytes: Uint8Array | undefined): { settings: ValueMap; bookkeeping: ValueMap } {
  const entries = Object.entries(decodeProperties(bytes));
  return {
    settings: Object.fromEntries(entries.filter(([key]) => !BOOKKEEPING.has(key))),
    bookkeeping: Object.fromEntries(entries.filter(([key]) => BOOKKEEPING.has(key))),
  };
}

export function configHandlers(served: Served): ProviderHandlers {
  const { provider } = served;
  return {
    async checkConfig(request, call) {
      const urn = decodeUrn(request.urn);
      const { settings: config, bookkeeping } = split(request.news);
      const { settings: olds } = split(request.olds);
      const prior = Object.keys(olds).length > 0 ? olds : undefined;
      try {
        const checked = await provider.checkConfig({ urn, config, prior }, contextOf(served, call, request));
        return { inputs: encode({ ...checked, ...bookkeeping }) };
      } catch (error) {
        if (!isMissingSettings(error)) throw error;
        const failures = error.settings.map(({ name, secret }) => {
          const command = `pulumi config set${secret ? " --secret" : ""} ${packageOf(parseUrn(urn).type)}:${name}`;
          return { property: name, reason: `it is required. Give it to the provider, or run: ${command}` };
        });
        return { inputs: request.news, failures };
      }
    },

    async diffConfig(request, call) {
      const [prior, config] = [split(request.olds).settings, split(request.news).settings];
      const diffs = [...new Set(diffProperties(prior, config).map(({ path }) => String(path[0])))];
      // With no verdict, Pulumi compares for itself, and so notices a new version.
      if (diffs.length === 0) return {};
      const context = contextOf(served, call, request);
      const place = await provider.diffConfig({ urn: decodeUrn(request.urn), prior, config }, context);
      if (place === "unsure") {
        const message = `the new ${diffs.join(", ")} may lead somewhere else; its resources are taken to be where they were`;
        context.log({ severity: "warning", message });
      }
      return { changes: "DIFF_SOME", diffs, replaces: place === "different" ? diffs : [] };
    },

    async configure(request, call) {
      served.config = split(request.args).settings;
      await provider.configure(served.config, contextOf(served, call, {}));
      return { acceptSecrets: true, acceptResources: true, acceptOutputs: true, supportsPreview: true };
    },
  };
}
