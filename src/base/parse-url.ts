/** The parser normalises a host name, in time that can grow with the square of its length. */
const MAX_BEFORE_QUERY: number = 4096;

/** A URL that a peer has written. Undefined if it is none, or is too long before its query or fragment. */
export function parseUrl(reference: string, base?: string): URL | undefined {
  const isShort = reference.length <= MAX_BEFORE_QUERY || /[?#]/.test(reference.slice(0, MAX_BEFORE_QUERY));
  return isShort ? (URL.parse(reference, base) ?? undefined) : undefined;
}
