export const EXIT_CODES = { failed: 1, changes: 2, interrupted: 130 } as const;

/** Ends the command with a code. All that there is to say has been said. */
export class Exit extends Error {
  readonly code: number;

  constructor(code: number) {
    super(`exit ${code}`);
    this.code = code;
  }
}
