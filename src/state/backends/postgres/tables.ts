import type { Query } from "./connection.ts";

const OF_A_STACK = "FOREIGN KEY (project, stack) REFERENCES plinth_stacks ON DELETE CASCADE";

// The stored text carries its own format version. `lock_token` names an advisory lock that its holder's session keeps.
const TABLES = `
  CREATE TABLE IF NOT EXISTS plinth_stacks (
    project text, stack text, snapshot text NOT NULL, lock_token bigint, lock_holder jsonb,
    PRIMARY KEY (project, stack));
  CREATE TABLE IF NOT EXISTS plinth_journal (
    project text, stack text, batch bigint, lines text NOT NULL,
    PRIMARY KEY (project, stack, batch), ${OF_A_STACK});
  CREATE TABLE IF NOT EXISTS plinth_history (
    project text, stack text, version bigint, run text NOT NULL, snapshot text NOT NULL,
    PRIMARY KEY (project, stack, version), ${OF_A_STACK});
  CREATE TABLE IF NOT EXISTS plinth_damaged (
    project text, stack text, set_aside timestamptz DEFAULT now(), snapshot text, journal text)`;

/** Any number will do. It keeps two first users from making the tables at once, which IF NOT EXISTS does not survive. */
const SETUP_LOCK = 0x706c696e7468;

/** Looks first, so that a role which may not create tables can use those that are there. */
export async function ensureTables(query: Query): Promise<void> {
  const { rows } = await query<{ present: boolean }>("SELECT to_regclass('plinth_damaged') IS NOT NULL AS present");
  // Statements sent together are one transaction.
  if (!rows[0]?.present) await query(`SELECT pg_advisory_xact_lock(${SETUP_LOCK}); ${TABLES}`);
}

export const THE_STACK = "project = $1 AND stack = $2";
export const THE_JOURNAL = `(SELECT coalesce(string_agg(lines, '' ORDER BY batch), '') FROM plinth_journal WHERE ${THE_STACK})`;
