import { PlinthError } from "./diagnostic.ts";
import { isNamedByAddress } from "./terraform.ts";

/** `urn:pulumi:STACK::PROJECT::TYPES::NAME`, where TYPES joins the ancestors' types and the resource's own with `$`. */
export type Urn = `urn:pulumi:${string}`;

export interface UrnParts {
  readonly stack: string;
  readonly project: string;
  /** The resource's type after those of its ancestors. */
  readonly qualifiedType: string;
  readonly type: string;
  readonly name: string;
}

export const STACK_TYPE = "pulumi:pulumi:Stack";
export const STACK_REFERENCE_TYPE = "pulumi:pulumi:StackReference";
const PROVIDER_TYPE_PREFIX = "pulumi:providers:";
const URN_PREFIX = "urn:pulumi:";

export function tryParseUrn(text: string): UrnParts | undefined {
  if (!text.startsWith(URN_PREFIX)) return undefined;
  // It runs many times for each resource, so it cuts out the parts and no more. Only the name may hold `::`.
  const afterStack = text.indexOf("::", URN_PREFIX.length);
  const afterProject = afterStack < 0 ? -1 : text.indexOf("::", afterStack + 2);
  const afterTypes = afterProject < 0 ? -1 : text.indexOf("::", afterProject + 2);
  if (afterTypes < 0) return undefined;
  const stack = text.slice(URN_PREFIX.length, afterStack);
  const project = text.slice(afterStack + 2, afterProject);
  const qualifiedType = text.slice(afterProject + 2, afterTypes);
  if (!stack || !project || !qualifiedType) return undefined;
  const type = qualifiedType.slice(qualifiedType.lastIndexOf("$") + 1);
  return { stack, project, qualifiedType, type, name: text.slice(afterTypes + 2) };
}

export function parseUrn(text: string): UrnParts {
  const parts = tryParseUrn(text);
  if (parts) return parts;
  throw new PlinthError(`${JSON.stringify(text)} is not a URN`, {
    hint: "A URN looks like urn:pulumi:STACK::PROJECT::TYPE::NAME.",
  });
}

export function isUrn(text: string): text is Urn {
  return tryParseUrn(text) !== undefined;
}

export function formatUrn({ stack, project, qualifiedType, name }: Omit<UrnParts, "type">): Urn {
  return `${URN_PREFIX}${stack}::${project}::${qualifiedType}::${name}`;
}

/** The URN of a resource under `parent`. The stack's own type is not part of its children's URNs. */
export function makeUrn(parts: { stack: string; project: string; type: string; name: string; parent?: Urn }): Urn {
  const above = parts.parent === undefined ? STACK_TYPE : parseUrn(parts.parent).qualifiedType;
  const { stack, project, type, name } = parts;
  return formatUrn({ stack, project, name, qualifiedType: above === STACK_TYPE ? type : `${above}$${type}` });
}

export function stackUrn(stack: string, project: string): Urn {
  return makeUrn({ stack, project, type: STACK_TYPE, name: `${project}-${stack}` });
}

export const isProviderType = (type: string): boolean => type.startsWith(PROVIDER_TYPE_PREFIX);
export const providerType = (packageName: string): string => PROVIDER_TYPE_PREFIX + packageName;

/** The package of a resource or function token; for a provider's type, the package that it serves. */
export function packageOf(token: string): string {
  if (isProviderType(token)) return token.slice(PROVIDER_TYPE_PREFIX.length);
  const colon = token.indexOf(":");
  return colon < 0 ? token : token.slice(0, colon);
}

export function isDefaultProvider(urn: Urn): boolean {
  const { qualifiedType, name } = parseUrn(urn);
  return isProviderType(qualifiedType) && !qualifiedType.includes("$") && /^default(_\d.*)?$/.test(name);
}

/** How messages name a resource: `aws:index:IamRole "deployer"`, or `module.a.aws_iam_role.deployer`. */
export function describeUrn(urn: Urn): string {
  const { type, name } = parseUrn(urn);
  return isNamedByAddress(type) ? name : `${type} ${JSON.stringify(name)}`;
}
