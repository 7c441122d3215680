// Reads one file of Terraform's CLI configuration. Settings that concern only Terraform's own commands are skipped.
import { type Block, bodySchema } from "../../runtimes/terraform/syntax/body.ts";
import { parseFile } from "../../runtimes/terraform/syntax/parse.ts";
import { Problems } from "../../runtimes/terraform/syntax/problems.ts";
import { positionOf, textOf } from "../../runtimes/terraform/syntax/source.ts";
import { asList, asMap } from "../../runtimes/terraform/syntax/static.ts";
import type { Expression } from "../../runtimes/terraform/syntax/tree.ts";
import type { CliConfig, InstallationMethod } from "./cli-config.ts";

const FILE = bodySchema({
  optional: ["plugin_cache_dir"],
  blocks: { provider_installation: [], credentials: ["host"], credentials_helper: ["name"], host: ["host"] },
});
const INSTALLATION = bodySchema({
  optional: ["dev_overrides"],
  blocks: { direct: [], filesystem_mirror: [], network_mirror: [], oci_mirror: [] },
});
const LOCATIONS: Readonly<Record<string, string>> = { filesystem_mirror: "path", network_mirror: "url" };

export function parseCliConfig(path: string, text: string): CliConfig {
  const reader = new Reader();
  // These files are in the first version of HCL, where a block may have quoted keys. As an object, it means the same.
  const modern = text.replace(/\b(dev_overrides|services)(?=[ \t]*\{)/g, "$1 =");
  const body = parseFile({ path, text: modern, confidential: true }, reader.problems);
  const { attributes, blocks } = body.partialContent(FILE, reader.problems);
  const ofType = (type: string): Block[] => blocks.filter((block) => block.type === type);
  const [helper] = ofType("credentials_helper");
  const [installation, second] = ofType("provider_installation");
  if (second) reader.problems.add(second.range, "only one provider_installation block is allowed");
  const methods = installation?.body.content(INSTALLATION, reader.problems);

  const config: CliConfig = {
    installation: installation && {
      methods: methods?.blocks.map((block) => reader.method(block)) ?? [],
      source: positionOf(installation.range),
    },
    pluginCache: reader.text(attributes.get("plugin_cache_dir")?.expression),
    tokens: new Map(ofType("credentials").map((block) => [hostOf(block), reader.text(reader.setting(block, "token"))])),
    services: new Map(ofType("host").map((block) => [hostOf(block), reader.map(reader.setting(block, "services"))])),
    credentialsHelper: helper && { name: helper.labels[0] ?? "", args: reader.list(reader.setting(helper, "args")) },
    overridden: [...reader.map(methods?.attributes.get("dev_overrides")?.expression).keys()],
  };
  reader.problems.throwIfAny();
  return config;
}

const hostOf = ({ labels: [host = ""] }: Block): string => host.toLowerCase().replace(/:443$/, "");

/** What is absent reads as empty. */
class Reader {
  readonly problems: Problems = new Problems();

  method(block: Block): InstallationMethod {
    const name = LOCATIONS[block.type];
    const location = name ? this.text(this.setting(block, name)) : "";
    if (name && !location) this.problems.add(block.range, `the argument "${name}" is required`);
    return {
      kind: block.type as InstallationMethod["kind"],
      location,
      include: this.#patterns(this.setting(block, "include")),
      exclude: this.#patterns(this.setting(block, "exclude")),
      source: positionOf(block.range),
    };
  }

  setting({ body }: Block, name: string): Expression | undefined {
    return body.partialContent(bodySchema({ optional: [name] }), this.problems).attributes.get(name)?.expression;
  }

  text(expression: Expression | undefined): string {
    if (!expression) return "";
    if (expression.kind === "literal" && typeof expression.value === "string") return expression.value;
    if (expression.kind === "jsonString") return expression.text;
    // Nothing is interpolated here, so the braces of an environment variable are plain text.
    const quoted = /^"(.*)"$/s.exec(textOf(expression.range))?.[1];
    return quoted ?? this.problems.add(expression.range, "this must be a string in quotes") ?? "";
  }

  list(expression: Expression | undefined): string[] {
    const items = expression && (asList(expression) ?? this.problems.add(expression.range, "this must be a list"));
    return items?.map((item) => this.text(item)) ?? [];
  }

  map(expression: Expression | undefined): Map<string, string> {
    const items = expression && (asMap(expression) ?? this.problems.add(expression.range, "this must be a map"));
    return new Map(items?.map(({ key, value }) => [this.text(key), this.text(value)]));
  }

  #patterns(expression: Expression | undefined): string[] {
    const patterns = this.list(expression);
    const wrong = patterns.find((pattern) => !/^((\*|[^/*]+)\/){1,2}(\*|[^/*]+)$/.test(pattern));
    if (expression && wrong !== undefined) {
      const hint = "A pattern looks like hashicorp/* or registry.example.com/*/*.";
      this.problems.add(expression.range, `${JSON.stringify(wrong)} is not a pattern of provider addresses`, hint);
    }
    return patterns;
  }
}
