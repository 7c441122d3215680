import { STATUS_CODES } from "node:http";
import { PlinthError } from "../../../model/diagnostic.ts";
import type { ValueMap } from "../../../model/value.ts";
import { listAt, textAt } from "../object.ts";

export interface Cause {
  readonly reason: string;
  readonly message: string;
  readonly field: string;
}

/** The server answered, with a refusal. `body` is its Status object, if it sent one. */
export class ApiError extends PlinthError {
  readonly status: number;
  readonly causes: readonly Cause[];
  readonly body: ValueMap;

  constructor(server: string, status: number, body: ValueMap) {
    const answer = `${server} answered ${status} ${STATUS_CODES[status] ?? ""}`.trimEnd();
    const message = status === 401 ? undefined : textAt(body, "message");
    super(message ? `the cluster refused: ${message}` : answer, { hint: hintFor(status, message ?? "") });
    this.status = status;
    this.body = body;
    this.causes = listAt(body, "details.causes").map((cause) => ({
      reason: textAt(cause, "reason") ?? "",
      message: textAt(cause, "message") ?? "",
      field: textAt(cause, "field") ?? "",
    }));
  }
}

/** No answer came, for want of a connection or of credentials. */
export class UnreachableError extends PlinthError {}

/** The cluster is away, as during an upgrade of its control plane, and may well come back. */
export const isOutage = (error: unknown): error is PlinthError =>
  error instanceof UnreachableError || isRefusal(error, 429, 500, 502, 503, 504);

function hintFor(status: number, message: string): string | undefined {
  if (status === 401) return "The kubeconfig's credentials are wrong or have expired.";
  return message.includes("expected string, got")
    ? "Put a number, or a word like `true` or `yes`, in quotes."
    : undefined;
}

export function isRefusal(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

export const isWebhookDown = (error: unknown): boolean =>
  isRefusal(error, 500) && error.message.includes("failed calling webhook");

/** The request was refused for want of something that the same deployment may be about to make. */
export function lacksPrerequisite(error: unknown): boolean {
  if (isRefusal(error, 404) || isWebhookDown(error)) return true;
  return isRefusal(error, 403) && /not found|was found|status unknown for quota/.test(error.message);
}
