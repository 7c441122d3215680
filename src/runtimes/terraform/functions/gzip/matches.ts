// The first half of DEFLATE: finds repeats, by hash chains with one step of lazy matching (RFC 1951, section 4).

/** A literal byte has a distance of zero, and its value in `length`. */
export interface Token {
  readonly length: number;
  readonly distance: number;
}

// These settings decide which repeats are found. They are those of Go's default level.
const WINDOW = 32768;
const MIN_LENGTH = 4;
const MAX_LENGTH = 258;
const HASH_BITS = 17;
const HASH_MULTIPLIER = 0x1e35a7bd;
const MAX_CANDIDATES = 128;
/** A match this long ends the search. */
const LONG_ENOUGH = 128;
/** A match this long is taken without looking for a better one at the next byte. */
const TAKEN_AT_ONCE = 16;
/** A match of the least length is not worth a distance beyond this. */
const FAR = 4096;

export function* tokenize(data: Buffer): Generator<Token> {
  const earlier = chainPositions(data);
  let match: Token | undefined;
  for (let at = 0; at < data.length; ) {
    match ??= longestMatch(data, earlier, at);
    const worthLooking = match && match.length < TAKEN_AT_ONCE && data.length - at - 1 > match.length;
    const next = worthLooking ? longestMatch(data, earlier, at + 1) : undefined;
    if (match && !(next && next.length > match.length)) {
      yield match;
      at += match.length;
      match = undefined;
    } else {
      yield { length: data[at++] as number, distance: 0 };
      match = next;
    }
  }
}

/** For each position, the nearest earlier one whose next four bytes have the same hash, or -1. */
function chainPositions(data: Buffer): Int32Array {
  const latest = new Map<number, number>();
  const earlier = new Int32Array(data.length + 1).fill(-1);
  for (let at = 0; at + MIN_LENGTH <= data.length; at++) {
    const hash = Math.imul(data.readUInt32BE(at), HASH_MULTIPLIER) >>> (32 - HASH_BITS);
    earlier[at] = latest.get(hash) ?? -1;
    latest.set(hash, at);
  }
  return earlier;
}

/** Go holds two windows of input, and drops the older one a little before it reaches the end of the newer. */
function oldestReachable(at: number, size: number): number {
  const needed = Math.min(at + MIN_LENGTH + MAX_LENGTH, size);
  return Math.max(0, at - WINDOW, (Math.ceil(needed / WINDOW) - 2) * WINDOW);
}

function longestMatch(data: Buffer, earlier: Int32Array, at: number): Token | undefined {
  const limit = Math.min(MAX_LENGTH, data.length - at);
  const oldest = oldestReachable(at, data.length);
  let best: Token | undefined;
  let from = earlier[at] as number;
  for (let tries = 0; tries < MAX_CANDIDATES && from >= oldest; tries++) {
    let length = 0;
    while (length < limit && data[from + length] === data[at + length]) length++;
    if (length > (best?.length ?? MIN_LENGTH - 1) && (length > MIN_LENGTH || at - from <= FAR)) {
      best = { length, distance: at - from };
      if (length >= Math.min(LONG_ENOUGH, limit)) break;
    }
    from = earlier[from] as number;
  }
  return best;
}
