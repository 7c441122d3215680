import type { Color, Paint } from "../display/style.ts";
import type { Span } from "./page-data.ts";

// The display escapes every control character in users' text, so these two can only be ours.
const OPEN = "\x01";
const CLOSE = "\x02";

/** Paints so that {@link spansOf} can recover the colours: this is how the reports reuse the terminal's diffs. */
export const marked: Paint = (color, text) => `${OPEN}${color}${CLOSE}${text}${OPEN}plain${CLOSE}`;

export function spansOf(line: string): Span[] {
  return `plain${CLOSE}${line}`.split(OPEN).flatMap((part): Span[] => {
    const [color, text] = part.split(CLOSE);
    return text ? [[color as Color, text]] : [];
  });
}

export const escapeHtml = (text: string): string =>
  text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
