export const EXIT_CODES = { failed: 1, changes: 2, interrupted: 130 } as const;

/** Ends the command with an exit code. Its messages have been printed already. */
export class Exit extends Error {
  readonly code: number;

  constructor(code: number) {
    super(`exit ${code}`);
    this.code = code;
  }
}
