/** A longer delay overflows, and the timer then fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
