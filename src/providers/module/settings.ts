import { diffProperties } from "../../model/diff.ts";
import type { CallContext, ConfigRequest, Place } from "../../model/provider.ts";
import { MissingSettings } from "../../model/provider-error.ts";
import { reveal } from "../../model/secrecy.ts";
import { isDefaultProvider, parseUrn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import { type ErasedDefinition, NO_PROPERTIES } from "../../sdk/package/erased.ts";
import { isRequired, namedProperties, propertyOf } from "../../sdk/package/type.ts";
import { Call, type PackageInstance, validate } from "./call.ts";
import { conform } from "./conform.ts";
import { keepKeys } from "./outputs.ts";
import { markReplacements, mayReplace } from "./replacements.ts";

export async function checkSettings(
  definition: ErasedDefinition,
  request: ConfigRequest,
  instance: PackageInstance,
  context: CallContext,
): Promise<ValueMap> {
  const shape = definition.config ?? NO_PROPERTIES;
  // A project that has its package's name keeps its own config in the same namespace.
  const shared = parseUrn(request.urn).project === definition.name && isDefaultProvider(request.urn);
  const given = shared ? keepKeys(request.config, (name) => propertyOf(shape, name)) : request.config;
  const config = validate(given, shape, { noun: "setting", fromText: true, partial: true }, context);

  const missing = namedProperties(shape).filter(([name, type]) => isRequired(type) && !Object.hasOwn(config, name));
  if (missing.length > 0)
    throw new MissingSettings(
      missing.map(([name, { spec }]) => ({ name, description: spec.description, secret: spec.secret })),
    );
  if (definition.checkConfig && !containsUnknown(config))
    await new Call(instance, context, config).check("setting", (report) =>
      definition.checkConfig?.(reveal(config), report),
    );
  return config;
}

/** Stored settings may be older than the package's code: they get the defaults that it has gained since. */
export function withDefaults(definition: ErasedDefinition, config: ValueMap): ValueMap {
  return conform(config, definition.config ?? NO_PROPERTIES, { noun: "setting", fromText: true }).values;
}

export async function compareSettings(
  definition: ErasedDefinition,
  request: Required<ConfigRequest>,
  instance: PackageInstance,
  context: CallContext,
): Promise<Place> {
  const shape = definition.config ?? NO_PROPERTIES;
  const [prior, next] = [withDefaults(definition, request.prior), request.config];
  const changes = markReplacements(diffProperties(prior, next), shape);
  if (changes.length === 0) return "same";

  const moves = changes.filter(({ replaces }) => replaces);
  if (!definition.diffConfig) return moves.length > 0 ? "different" : "same";
  // The hook cannot take unknown settings, so assume a replacement. If the package marks settings with
  // `replaceOnChange`, assume one only when one of those changes.
  if (containsUnknown(next)) return moves.length === 0 && Object.values(shape).some(mayReplace) ? "same" : "different";
  const call = new Call({ ...instance, config: prior }, context, next);
  const place = await call.run(() => definition.diffConfig?.(reveal(prior), reveal(next), call.handlerContext({})));
  return place === "same" || place === "different" ? place : "unsure";
}
