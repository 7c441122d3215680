// Waits for what an object needs and the same run may be making, when nothing says that the object depends on it.

import type { ValueMap } from "../../../model/value.ts";
import type { HandlerContext } from "../../../sdk/package/context.ts";
import type { Client } from "../client.ts";
import { isWebhookDown, lacksPrerequisite } from "../cluster/api-error.ts";
import type { ServedKind } from "../cluster/cluster.ts";
import type { Kind } from "../object.ts";
import { isBuiltIn } from "../scope.ts";
import { attempts, timeoutOf } from "./waiting.ts";

const OBJECT_WAIT_MS = 20_000;
/** A webhook's Pods have images to pull, and often a certificate to wait for. */
const WEBHOOK_WAIT_MS = 180_000;

/** Discovery lags behind a definition that was just made. */
export async function awaitKind(kind: Kind, client: Client, context: HandlerContext): Promise<ServedKind> {
  const cluster = await client.cluster();
  for await (const _ of attempts(isBuiltIn(kind) ? 0 : OBJECT_WAIT_MS, context)) {
    const served = await cluster.tryFind(kind);
    if (served) return served;
    context.status(`waiting for the cluster to serve ${kind.kind}`);
  }
  throw await cluster.notServed(kind);
}

/** Sends a request about `object` again while it is refused for want of a namespace, an account or a webhook. */
export async function oncePossible<T>(object: ValueMap, send: () => Promise<T>, context: HandlerContext): Promise<T> {
  const started = performance.now();
  let refusal: unknown;
  for await (const _ of attempts(Math.min(WEBHOOK_WAIT_MS, timeoutOf(object, context)), context)) {
    try {
      return await send();
    } catch (error) {
      const isTransient = performance.now() - started < OBJECT_WAIT_MS ? lacksPrerequisite : isWebhookDown;
      if (!isTransient(error)) throw error;
      context.status(`trying again: ${(error as Error).message}`);
      refusal = error;
    }
  }
  throw refusal;
}
