import type { Span } from '../../rule.ts';

/** Text that was carried in a form which a person cannot read and a model can. */
export interface Encoded extends Span {
  readonly decoded: string;
}

const BASE64_CHARACTER: RegExp = /[\w+/-]/;
/** Encoders wrap their lines at 64 or 76 characters. A bound on the lines keeps the engine's stack small. */
const BASE64_RUN: RegExp = /(?:[\w+/-]{60,76}\r?[\n\v](?=[\w+/=-]{4,76}(?:\s|$|["']))){0,2048}[\w+/-]+={0,2}/y;
const HEX: RegExp = /^(?:0x)?((?:[\da-f]{2})+)$/i;
// biome-ignore lint/suspicious/noControlCharactersInRegex: control characters tell binary data from text
const BINARY: RegExp = /[\0-\x08\x0e-\x1f]|\ufffd./s;
const SAMPLE: number = 64;

function decodeRun(run: string): string | undefined {
  const isHex = HEX.test(run.slice(0, SAMPLE));
  const decode = (part: string): string =>
    isHex ? Buffer.from(part.replace(/^0x/, ''), 'hex').toString() : Buffer.from(part, 'base64').toString();
  // Hashes, keys and images fail on their first bytes, so they cost next to nothing.
  return BINARY.test(decode(run.slice(0, SAMPLE))) ? undefined : decode(run);
}

/** Decodes the base64 and hex that stands around long unbroken words, where it holds text. */
export function decodeBlobs(text: string, blobs: readonly Span[]): readonly Encoded[] {
  const found: Encoded[] = [];
  let end = 0;
  for (const blob of blobs) {
    if (blob.start < end) continue;
    let start = blob.start;
    while (start > end && BASE64_CHARACTER.test(text.charAt(start - 1))) start--;
    BASE64_RUN.lastIndex = start;
    end = BASE64_RUN.test(text) ? BASE64_RUN.lastIndex : blob.end;
    const decoded = decodeRun(text.slice(start, end));
    if (decoded !== undefined) found.push({ start, end, decoded });
    else if (start < blob.start) {
      // In an address, what comes before the run is a path and not a part of it.
      const alone = decodeRun(text.slice(blob.start, end));
      if (alone !== undefined) found.push({ start: blob.start, end, decoded: alone });
    }
  }
  return found;
}
