// Faults lie where several rare things meet, so each history makes a few related things common.
const USUAL = {
  /** Of the program. */
  sharedObjects: 0.05,
  existing: 0.12,
  secret: 0.2,
  protect: 0.05,
  deleteFirst: 0.2,
  fixedLink: 0.3,
  callback: 0.08,
  rules: 0.25,
  ignoreChanges: 0.2,
  removal: 0.1,
  edit: 0.4,
  /** What an edit may change besides its main part. */
  extraEdits: ["secret", "transform", "suffix", "", "", "", "", "", "", ""],
  /** Of a round. */
  drift: 0.2,
  refresh: 0.15,
  target: 0.18,
  replace: 0.12,
  continueOnError: 0.3,
  trouble: 0.5,
  troubles: ["faults", "faults", "faults", "kill", "kill", "cancel", "throw", "outage", "pause"],
  fault: 0.25,
  faults: ["error", "partial", "lost", "dropped"],
  approval: 0.45,
};

export type Odds = typeof USUAL;

const REPLACEMENTS = {
  protect: 0.3,
  deleteFirst: 0.8,
  fixedLink: 0.8,
  replace: 0.7,
  target: 0.03,
  existing: 0.03,
  removal: 0.03,
};

const EMPHASES: Partial<Odds>[] = [
  {},
  // Secrets that come and go in updates which do not finish.
  {
    secret: 0.6,
    edit: 0.8,
    extraEdits: ["secret"],
    fixedLink: 0.1,
    trouble: 0.6,
    troubles: ["faults", "faults", "faults", "kill"],
    fault: 0.6,
    faults: ["partial", "partial", "lost"],
    continueOnError: 0.9,
    target: 0.05,
  },
  { ...REPLACEMENTS, trouble: 0.1 },
  // No preview stops these runs at their first refusal.
  { ...REPLACEMENTS, trouble: 1, troubles: ["faults"], fault: 0, continueOnError: 1 },
  { removal: 0.25, troubles: ["throw", "throw", "faults"], continueOnError: 0.8, target: 0.05 },
  {},
  { callback: 0.3, existing: 0.25, trouble: 0.15, approval: 0.6 },
  { sharedObjects: 1, trouble: 0.3, removal: 0.2 },
  { rules: 0.9, ignoreChanges: 0.7, drift: 0.6, refresh: 0.6, trouble: 0.2 },
  { trouble: 0.7, troubles: ["kill", "outage", "pause", "pause"], deleteFirst: 0.4 },
];

export const oddsFor = (seed: number): Odds => ({ ...USUAL, ...EMPHASES[seed % EMPHASES.length] });
