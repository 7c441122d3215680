import { PlinthError } from "../../../model/diagnostic.ts";
import { own } from "../../../model/value.ts";
import { groupBy } from "../../../util/group.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { pascalCase } from "./names.ts";
import type { Quirks } from "./quirks.ts";

export interface Resolved {
  /** Terraform's name for it. */
  readonly name: string;
  /** The spelling to use. */
  readonly token: string;
  /** It is a token of one of Pulumi's SDKs, so Pulumi's conventions hold. */
  readonly bridged: boolean;
}

export interface TokenOptions {
  readonly packageName: string;
  readonly kind: "resource" | "data source";
  readonly quirks: Quirks;
  /** The project's own choices, from token to type. */
  readonly overrides: Readonly<Record<string, string>>;
}

const TOKEN = /^[^:]+:([^:/]+)(\/[^:]+)?:([^:]+)$/;
const LISTED_CANDIDATES = 12;

/** `aws_iam_role` without `aws_`. */
export const withoutProvider = (type: string): string => type.slice(type.indexOf("_") + 1);
const squash = (text: string): string => text.replaceAll("_", "").toLowerCase();

/** The tokens of a provider's resources, or of its data sources. */
export class TokenTable {
  readonly #options: TokenOptions;
  readonly #types = new Map<string, string>();
  readonly #tokens = new Map<string, string>();
  #bySquashed: Map<string, string[]> | undefined;

  constructor(types: Iterable<string>, options: TokenOptions) {
    this.#options = options;
    const prefix = `${options.packageName}:index:${options.kind === "resource" ? "" : "get"}`;
    for (const type of [...types].sort()) {
      const short = prefix + pascalCase(withoutProvider(type));
      const token = this.#types.has(short) ? prefix + type.replace(/^./, (letter) => letter.toUpperCase()) : short;
      this.#types.set(token, type);
      this.#tokens.set(type, token);
    }
  }

  /** Plinth's own tokens. */
  list(): string[] {
    return [...this.#types.keys()];
  }

  tokenOf(type: string): string | undefined {
    return this.#tokens.get(type);
  }

  tryResolve(token: string): Resolved | undefined {
    const [, module, file, member = ""] = TOKEN.exec(token) ?? [];
    const chosen = own(this.#options.overrides, token) ?? this.#types.get(token);
    if (chosen) return this.#tokens.has(chosen) ? { name: chosen, token, bridged: file !== undefined } : undefined;
    const [name, ...others] = this.#matches(token);
    if (!name || others.length > 0) return undefined;
    if (file) return { name, token, bridged: true };
    // Pulumi YAML leaves the file out. Plinth's own tokens are exact, so one in the wrong case is a mistake.
    if (squash(this.tokenOf(name) ?? "") === squash(token)) return undefined;
    const fileName = member.replace(/^./, (letter) => letter.toLowerCase());
    return { name, token: `${this.#options.packageName}:${module}/${fileName}:${member}`, bridged: true };
  }

  resolve(token: string): Resolved {
    const resolved = this.tryResolve(token);
    if (resolved) return resolved;
    const { packageName, kind, overrides } = this.#options;
    const chosen = own(overrides, token);
    if (chosen) {
      throw new PlinthError(`packages.${packageName}.tokens maps ${token} to ${chosen}, which is no ${kind}`, {
        hint: didYouMean(chosen, this.#tokens.keys()),
      });
    }
    const missing = `the package ${packageName} has no ${kind} ${token}`;
    if (!token.includes("/")) throw new PlinthError(missing, { hint: didYouMean(token, this.#types.keys()) });

    const matches = this.#matches(token);
    const member = this.#memberOf(token);
    const candidates = matches.length > 0 ? matches : this.#typesWhere((type) => type.endsWith(member));
    const shown = candidates.slice(0, LISTED_CANDIDATES).join(", ");
    const more = candidates.length > LISTED_CANDIDATES ? ` and ${candidates.length - LISTED_CANDIDATES} more` : "";
    throw new PlinthError(matches.length > 1 ? `${token} matches more than one Terraform ${kind}` : missing, {
      detail: shown ? `candidates: ${shown}${more}` : undefined,
      hint:
        `Say which Terraform type it is in the project file, under packages.${packageName}: ` +
        `tokens: { "${token}": ${candidates[0] ?? "TYPE"} }`,
    });
  }

  /** The types that a Pulumi token may stand for. Its name alone is not enough: `rds:Instance` is no `aws_instance`. */
  #matches(token: string): string[] {
    const { packageName, quirks, kind } = this.#options;
    const [, module, , name = ""] = TOKEN.exec(token) ?? [];
    if (!module || !token.startsWith(`${packageName}:`)) return [];
    const fitsKind = /^get[A-Z]/.test(name) === (kind === "data source");
    const exception = own(own(quirks.tokens ?? {}, module) ?? {}, fitsKind ? name : `${name}()`);
    if (exception) return this.#named(squash(exception));
    if (!fitsKind) return [];

    const prefixes = module === "index" ? [""] : (own(quirks.modules ?? {}, module) ?? [module]).map(squash);
    const member = this.#memberOf(token);
    const found = prefixes.flatMap((prefix) => this.#named(prefix + member));
    if (found.length > 0) return found.sort();
    // Elsewhere `V2` is part of the type's own name, and a provider that lacks that type has no stand-in for it.
    if (quirks.reissued?.includes(module) && name.endsWith("V2")) return this.#named(module + member.slice(0, -2));
    // A name may repeat its module, as `ebs:getEbsVolumes` does, or its package, as `RandomId` does.
    if (module === "index") return this.#typesWhere((_, whole) => whole === member);
    return member.startsWith(module) ? this.#named(member) : [];
  }

  #named(squashed: string): string[] {
    this.#bySquashed ??= groupBy(this.#tokens.keys(), (type) => [squash(withoutProvider(type))]);
    return this.#bySquashed.get(squashed) ?? [];
  }

  #memberOf(token: string): string {
    const name = token.slice(token.lastIndexOf(":") + 1);
    return squash(this.#options.kind === "resource" ? name : name.replace(/^get/, ""));
  }

  #typesWhere(test: (short: string, whole: string) => boolean): string[] {
    return [...this.#tokens.keys()].filter((type) => test(squash(withoutProvider(type)), squash(type)));
  }
}
