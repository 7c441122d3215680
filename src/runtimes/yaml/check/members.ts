import { PlinthError } from "../../../model/diagnostic.ts";
import type { PackageChoice } from "../../../model/goal.ts";
import type { Monitor } from "../../../model/monitor.ts";
import type { FunctionSchema, PackageSchema, ResourceSchema } from "../../../model/schema.ts";
import { isProviderType, packageOf, STACK_REFERENCE_TYPE } from "../../../model/urn.ts";
import { didYouMean } from "../../../util/suggest.ts";

/** What a resource's type or a function's name stands for. */
export interface Member {
  /** In full. */
  readonly token: string;
  readonly choice: PackageChoice;
  readonly component: boolean;
  /** Absent where the package does not describe it. */
  readonly signature?: FunctionSchema;
  readonly schema?: PackageSchema;
}

export type MemberKind = "resource" | "function";

/** Looks members up in their packages' schemas, each once. */
export class Members {
  readonly #monitor: Monitor;
  readonly #schemas = new Map<string, Promise<PackageSchema | undefined>>();
  readonly #members = new Map<string, Promise<Member>>();

  constructor(monitor: Monitor) {
    this.#monitor = monitor;
  }

  find(kind: MemberKind, typed: string, choice: PackageChoice): Promise<Member> {
    const key = JSON.stringify([kind, typed, choice]);
    const found = this.#members.get(key) ?? this.#find(kind, typed, choice);
    this.#members.set(key, found);
    return found;
  }

  async #find(kind: MemberKind, typed: string, choice: PackageChoice): Promise<Member> {
    if (typed === STACK_REFERENCE_TYPE) return { token: typed, choice, component: false };
    if (!/^[^:\s]+(:[^:\s]+){1,2}$/.test(typed))
      throw new PlinthError(`"${typed}" names no ${kind}`, { hint: "Write PACKAGE:MODULE:NAME, or PACKAGE:NAME." });
    const schema = await this.#schema(packageOf(typed), choice);
    const full = typed.replace(/^([^:]+):([^:]+)$/, "$1:index:$2");
    const undescribed = { token: full, choice, component: false, schema };
    if (!schema) return undescribed;
    if (isProviderType(typed)) {
      const described = Object.keys(schema.config).length > 0;
      const signature = { token: typed, inputs: schema.config, outputs: schema.config, otherOutputs: true };
      return { ...undescribed, signature: described ? signature : undefined };
    }

    const lookUp = (token: string): FunctionSchema | ResourceSchema | undefined => schema[kind](token);
    const tokens = (): readonly string[] => (kind === "resource" ? schema.resourceTokens() : schema.functionTokens());
    const sameButForForm = (): string => tokens().find((token) => folded(token) === folded(full)) ?? full;
    const signature = lookUp(full) ?? lookUp(sameButForForm());
    if (signature) {
      const component = "component" in signature && signature.component === true;
      return { token: signature.token, choice, component, signature, schema };
    }
    if (schema.open) return undescribed;
    const hint = didYouMean(full, tokens().map(shortForm));
    throw new PlinthError(`the package "${schema.name}" has no ${kind} ${typed}`, { hint });
  }

  #schema(name: string, choice: PackageChoice): Promise<PackageSchema | undefined> {
    const key = JSON.stringify([name, choice]);
    const schema = this.#schemas.get(key) ?? this.#monitor.schema(name, choice);
    this.#schemas.set(key, schema);
    return schema;
  }
}

/** `aws:s3/bucket:Bucket` as `aws:s3:Bucket`. */
function shortForm(token: string): string {
  return token.replace(/\/([^:/]+):\1$/i, (_, file: string) => `:${token.slice(-file.length)}`);
}

const folded = (token: string): string => shortForm(token).toLowerCase();
