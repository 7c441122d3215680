// Finds out whether a store's conditional writes can be relied on. Some stores accept the conditions and ignore them,
// which would let two writers in. Others refuse an ETag in the quotes that they gave it in, as some versions of Ceph do.
import { PlinthError } from "../../../model/diagnostic.ts";
import { attempts } from "../../../util/retry.ts";
import { CONTENTION } from "../backend.ts";
import { type Condition, contended, type StoredObject } from "../object-store/objects.ts";

/** How the store wants an ETag in `If-Match`. */
export type EtagForm = (etag: string) => string;

export const asGiven: EtagForm = (etag) => etag;
const unquoted: EtagForm = (etag) => etag.replaceAll('"', "");

const KEY = "conditional-write-check";
const NO_SUCH_ETAG = '"00000000000000000000000000000000"';

export interface Probed {
  readonly url: string;
  get(key: string): Promise<StoredObject | undefined>;
  /** Sends the condition as it is. */
  write(key: string, text: string, condition: Condition): Promise<string | undefined>;
}

export async function probeConditions(store: Probed): Promise<EtagForm> {
  const takes = async (condition: Condition): Promise<boolean> =>
    (await store.write(KEY, "\n", condition)) !== undefined;
  // The very first time, the object is absent indeed.
  if ((await takes("absent")) && (await takes("absent"))) throw ignoresConditions(store.url);
  let refused: string | undefined;
  for await (const { number } of attempts(CONTENTION)) {
    const etag = (await store.get(KEY))?.etag ?? NO_SUCH_ETAG;
    // Others check at the same time, so a refusal counts only if it is repeated while the object stays the same.
    if (etag === refused && number > 3) throw refusesConditions(store.url);
    for (const form of [asGiven, unquoted]) {
      const [wrong, right] = await Promise.all([takes({ etag: form(NO_SUCH_ETAG) }), takes({ etag: form(etag) })]);
      if (wrong) throw ignoresConditions(store.url);
      if (right) return form;
    }
    refused = etag;
  }
  throw contended(`${store.url}/${KEY}`);
}

const HINT = "Use a store that honours If-Match and If-None-Match on PutObject, or a postgres:// backend.";

export function ignoresConditions(url: string): PlinthError {
  return new PlinthError(`${url} does not enforce conditional writes, so a stack there could not be locked`, {
    hint: HINT,
  });
}

function refusesConditions(url: string): PlinthError {
  return new PlinthError(`${url} refuses a write whose If-Match is true, so a stack there could not be locked`, {
    hint: HINT,
  });
}
