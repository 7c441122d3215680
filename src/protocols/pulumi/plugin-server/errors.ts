// Plinth's errors, as Pulumi's engine expects them.
import { diagnosticsOf } from "../../../model/diagnostic.ts";
import { isMissingSettings } from "../../../model/provider-error.ts";
import { diagnosticText } from "../diagnostic-text.ts";
import { ConfigureErrorMissingKeys } from "../gen/provider.ts";
import { DETAILS } from "../plugin/failures.ts";
import { RpcCode, RpcError, serialize } from "../rpc.ts";

export function toRpcError(error: unknown, packageName: string): RpcError {
  if (error instanceof RpcError) return error;
  const message = diagnosticsOf(error).map(diagnosticText).join("\n");
  if (!isMissingSettings(error)) return new RpcError(RpcCode.UNKNOWN, message);
  const missingKeys = error.settings.map(({ name, description }) => ({ name: `${packageName}:${name}`, description }));
  const detail = serialize(ConfigureErrorMissingKeys, { missingKeys });
  return new RpcError(RpcCode.INVALID_ARGUMENT, message, new Map([[DETAILS.missingKeys, detail]]));
}
