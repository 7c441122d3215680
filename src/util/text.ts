/** A pattern that matches exactly this text. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** `\uXXXX` for one UTF-16 code unit. */
export const unicodeEscape = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Without `toLocaleString`, whose first call costs milliseconds. */
export const formatNumber = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

/** `1 item`, `2,000 items`. */
export const plural = (count: number, noun: string): string =>
  `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
