import { messageOf, PlinthError } from "../model/diagnostic.ts";
import type { StackStore } from "./backends/backend.ts";
import {
  type Annotations,
  checksumOf,
  FORMAT_VERSION,
  fold,
  parseJournal,
  parseSnapshot,
  type TerraformOrigin,
  Unreadable,
} from "./format.ts";
import { integrityProblems } from "./integrity.ts";
import { dependencyOrder } from "./order.ts";
import type { ResourceRecord } from "./record.ts";
import { decodeRecord } from "./record-json.ts";
import type { Keyring, SecretsSettings } from "./secrets/keyring.ts";
import { keepSealed, mentionsSecret, openWith } from "./secrets/sealing.ts";

export interface State extends Annotations {
  readonly version: number;
  /** Each after everything that it needs. */
  readonly records: readonly ResourceRecord[];
  readonly secrets?: SecretsSettings;
  readonly origin?: TerraformOrigin;
  /** Differs whenever the records do. A saved plan is bound to it. */
  readonly fingerprint: string;
}

/** The stored state cannot be used, though importing another may replace it. */
export class DamagedState extends PlinthError {}

export interface StoredText {
  readonly snapshot: string;
  readonly journal: string;
}

/** Checks, folds and decodes stored text. Without a keyring, secrets stay marked and empty. */
export async function loadState(
  text: StoredText,
  locations: StackStore["locations"],
  keyring?: Keyring,
): Promise<State> {
  const { folded, fingerprint } = explaining(locations, () => {
    const snapshot = parseSnapshot(text.snapshot);
    const entries = parseJournal(text.journal, snapshot.version);
    const fingerprint = snapshot.checksum + (entries.length > 0 ? checksumOf(text.journal) : "");
    return { folded: fold(snapshot, entries), fingerprint };
  });
  const { version, secrets, origin, tags, unfinishedEdit } = folded;
  const needsKey = keyring && secrets && (mentionsSecret(text.snapshot) || mentionsSecret(text.journal));
  const open = keyring ? openWith(needsKey ? (await keyring.key(secrets)).cipher : undefined) : keepSealed;

  return explaining(locations, () => {
    const records = dependencyOrder(folded.records.map((record) => decodeRecord(record, open)));
    const [problem] = integrityProblems(records);
    if (problem) throw new Unreadable("snapshot", problem);
    return { version, secrets, origin, tags, unfinishedEdit, records, fingerprint };
  });
}

function explaining<T>(locations: StackStore["locations"], read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { part, message, format } =
      error instanceof Unreadable ? error : new Unreadable("snapshot", messageOf(error));
    if (format !== undefined) {
      throw new PlinthError(
        `${locations[part]} has format version ${format}, and this Plinth reads up to ${FORMAT_VERSION}`,
        {
          hint: "Nothing was changed. Upgrade Plinth to use this stack.",
        },
      );
    }
    throw new DamagedState(`the stack's state is damaged: ${locations[part]}: ${message}`, {
      hint: "Nothing was changed. Restore the file from a backup, or bring an export in with: plinth stack import --force",
    });
  }
}
