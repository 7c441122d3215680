// Plinth's errors, as Pulumi's engine expects them.
import { type Diagnostic, diagnosticsOf } from "../../../model/diagnostic.ts";
import { formatPath } from "../../../model/property-path.ts";
import { isMissingSettings } from "../../../model/provider-error.ts";
import { ConfigureErrorMissingKeys } from "../gen/provider.ts";
import { DETAILS } from "../plugin/failures.ts";
import { RpcCode, RpcError, serialize } from "../rpc.ts";

export function textOf({ message, path, detail, hint }: Diagnostic): string {
  const property = path?.length ? formatPath(path) : "";
  const subject = property && !message.includes(property) ? `${property}: ` : "";
  return [subject + message, detail, hint].filter(Boolean).join("\n");
}

export function toRpcError(error: unknown, packageName: string): RpcError {
  if (error instanceof RpcError) return error;
  const message = diagnosticsOf(error).map(textOf).join("\n");
  if (!isMissingSettings(error)) return new RpcError(RpcCode.UNKNOWN, message);
  const missingKeys = error.settings.map(({ name, description }) => ({ name: `${packageName}:${name}`, description }));
  const detail = serialize(ConfigureErrorMissingKeys, { missingKeys });
  return new RpcError(RpcCode.INVALID_ARGUMENT, message, new Map([[DETAILS.missingKeys, detail]]));
}
