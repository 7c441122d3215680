import type { JournalEntry } from "./journal.ts";
import type { State } from "./load.ts";
import type { RecordKey, ResourceRecord } from "./record.ts";
import { SecretIds } from "./secret-echoes.ts";
import type { SecretsSettings } from "./secrets/keyring.ts";
import { StateSize } from "./size.ts";

/** A snapshot with the journal that has been written since, as its writer has to know it. */
export class JournalledState {
  readonly records: Map<RecordKey, ResourceRecord>;
  readonly size: StateSize;
  readonly secretIds: SecretIds;
  /** The key that the stored text names. */
  secrets: SecretsSettings | undefined;
  /** The length of the journal. */
  bytes = 0;

  constructor({ records, secrets }: State) {
    this.records = new Map(records.map((record) => [record.key, record]));
    this.size = new StateSize(records);
    this.secretIds = new SecretIds(secrets ? records : []);
    this.secrets = secrets;
  }

  apply({ put = [], remove = [] }: JournalEntry): void {
    for (const record of put) {
      this.records.set(record.key, record);
      this.size.put(record);
    }
    for (const key of remove) {
      this.records.delete(key);
      this.size.remove(key);
    }
  }
}
