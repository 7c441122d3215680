/** A number with more digits than a double holds. */
export class ExactNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** `JSON.stringify`, with every digit of large integers and of exact numbers. */
export function stringifyExactly(data: unknown): string {
  if (data instanceof ExactNumber) return data.text;
  if (typeof data === "bigint") return String(data);
  if (Array.isArray(data)) return `[${data.map(stringifyExactly).join()}]`;
  if (typeof data !== "object" || data === null) return JSON.stringify(data ?? null);
  const entries = Object.entries(data).filter(([, item]) => item !== undefined);
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${stringifyExactly(item)}`).join()}}`;
}
