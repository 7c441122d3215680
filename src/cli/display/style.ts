const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  magenta: [35, 39],
  cyan: [36, 39],
} as const;

export type Color = keyof typeof CODES | "plain";
export type Paint = (color: Color, text: string) => string;

export const colored: Paint = (color, text) =>
  color === "plain" || text === "" ? text : `\x1b[${CODES[color][0]}m${text}\x1b[${CODES[color][1]}m`;

export const uncolored: Paint = (_color, text) => text;

/** What every piece of the display needs to know. */
export interface Style {
  readonly paint: Paint;
  /** Paths are shown relative to it. */
  readonly cwd: string;
  /** The width of the terminal, if the text goes to one. */
  readonly columns?: number;
  readonly showSecrets?: boolean;
}
