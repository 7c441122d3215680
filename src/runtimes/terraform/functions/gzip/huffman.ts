/** The lengths of an optimal prefix code for these counts, none longer than `limit`, by the package-merge algorithm. */
export function codeLengths(counts: readonly number[], limit: number): number[] {
  const lengths = counts.map(() => 0);
  const leaves = counts
    .flatMap((weight, symbol) => (weight > 0 ? [{ weight, symbols: [symbol] }] : []))
    .sort((a, b) => a.weight - b.weight);
  if (leaves.length <= 2) return counts.map((count) => Math.min(count, 1));
  let row = leaves;
  for (let level = 1; level < Math.min(limit, leaves.length - 1); level++) {
    const packages = row.flatMap((second, index) => {
      const first = index % 2 === 1 && row[index - 1];
      return first ? [{ weight: first.weight + second.weight, symbols: [...first.symbols, ...second.symbols] }] : [];
    });
    // The sort is stable, so a package comes before a leaf of the same weight. That choice shows in the output.
    row = [...packages, ...leaves].sort((a, b) => a.weight - b.weight);
  }
  for (const { symbols } of row.slice(0, 2 * leaves.length - 2))
    for (const symbol of symbols) lengths[symbol] = (lengths[symbol] as number) + 1;
  return lengths;
}

/** The canonical code for each symbol (RFC 1951, section 3.2.2), with its bits reversed, ready to be written. */
export function canonicalCodes(lengths: readonly number[]): number[] {
  const codes = lengths.map(() => 0);
  for (let length = 1, next = 0; length <= 15; length++, next <<= 1)
    for (const [symbol, own] of lengths.entries()) if (own === length) codes[symbol] = reverseBits(next++, length);
  return codes;
}

function reverseBits(code: number, length: number): number {
  let reversed = 0;
  for (let bit = 0; bit < length; bit++) reversed = (reversed << 1) | ((code >> bit) & 1);
  return reversed;
}
