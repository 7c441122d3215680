// What the command hands to the script in page/. Resources refer to each other by their index.

/** A colour of the terminal's display, and some text. */
export type Span = readonly [color: string, text: string];
export type Line = readonly Span[];

export interface PageAction {
  readonly word: string;
  readonly symbol: string;
  readonly color: string;
  /** It fails, or something real is lost. */
  readonly critical: boolean;
}

export interface PageStep {
  readonly action: number;
  /** Why it is replaced, renamed or undecided. */
  readonly notes: readonly string[];
  readonly diff: readonly Line[];
}

export interface PageResource {
  readonly name: string;
  readonly type: string;
  readonly urn: string;
  readonly action: number;
  readonly parent?: number;
  readonly provider?: string;
  readonly id?: string;
  readonly source?: string;
  readonly protect?: boolean;
  readonly dependencies: readonly number[];
  readonly steps: readonly PageStep[];
}

export interface PageData {
  readonly title: string;
  readonly finished: boolean;
  readonly summary: readonly Line[];
  readonly problems: readonly Line[];
  readonly outputs: readonly Line[];
  readonly actions: readonly PageAction[];
  /** Each parent is followed by all that is below it. */
  readonly resources: readonly PageResource[];
}

export const UNCHANGED = "unchanged";
