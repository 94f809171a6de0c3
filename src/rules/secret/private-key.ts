import { madeUp } from './made-up.ts';
import type { SecretSearch } from './secret-rule.ts';
import { endOfRun, NO_HITS, REDACTS, type SecretHit, type SecretRule, secretHit } from './secret-rule.ts';
import { isPlaceholder, looksRandom } from './values.ts';

export const PRIVATE_KEY: string = 'PRIVATE_KEY';
export const KEY_HEADER: RegExp = /-----BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/;
export const KEY_FOOTER: RegExp = /-----END [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/;

const HEADERS: RegExp = new RegExp(KEY_HEADER, 'g');
/** The largest key in use, RSA with 16,384 bits, takes about 13,000 characters. */
const LONGEST_KEY: number = 20_000;
/** One line of a key that was cut short, after a real or escaped line break. */
const LINE: RegExp =
  /(?:\s|\\{1,4}[nr]){1,40}(?:(?:[A-Za-z\d+/=]|\\\/){16,}|(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.-]{1,80})/y;
/** Escapes and numbers are matched too, so that a run never starts inside one or takes the place of one. */
const BASE64_RUNS: RegExp = /\\(?:u[\da-f]{4}|[^/])|\d{16,40}(?![\w+/=\\])|((?:[A-Za-z\d+/=]|\\\/){16,})/g;
/** The same, where each line has a number or another short prefix. */
const PREFIXED_LINE: RegExp = /(?:\r?\n|\\n)[^\n"\\]{0,40}?[A-Za-z\d+/=]{60,76}(?![A-Za-z\d+/=])/y;
const ONLY_BASE64: RegExp = /^(?:\s|\\{1,4}[nr]){0,40}[A-Za-z\d+/=]{4}(?:[\w+/=\s.-]|\\{1,4}[nr/])*$/;

/** Code that reads or writes keys has the header too, but no key material after it. */
function startsWithMaterial(body: string): boolean {
  const runs = body.slice(0, 320).match(/[A-Za-z\d+/]{32,}/g) ?? [];
  // Encoded DER starts with an M; OpenSSH's format has runs of zero bytes.
  return runs.some((run) => looksRandom(run) || /^n?M[C-I].{58}|AAAA/.test(run));
}

function hitsAfter(header: RegExpExecArray, rest: string, search: SecretSearch): readonly SecretHit[] {
  const bodyStart = header.index + header[0].length;
  const footer = KEY_FOOTER.exec(rest);
  const body = rest.slice(0, footer?.index ?? Math.max(endOfRun(LINE, rest, 0), endOfRun(PREFIXED_LINE, rest, 0)));
  const isShortKey =
    search.eagerness === 'eager' &&
    (footer ? ONLY_BASE64.test(body) && !isPlaceholder(body.trim()) : /^(?:\s|\\+[nr])+MI[A-Z]/.test(body));
  if (!startsWithMaterial(body) && !isShortKey) return NO_HITS;
  if (!body.includes('"')) {
    return [secretHit(PRIVATE_KEY, header.index, bodyStart + body.length + (footer?.[0].length ?? 0))];
  }
  // The key is spread over several strings of JSON or code, whose punctuation has to stay.
  return [...body.matchAll(BASE64_RUNS)].flatMap(({ index, 1: run }) =>
    run ? [secretHit(PRIVATE_KEY, bodyStart + index, bodyStart + index + run.length)] : [],
  );
}

function armoured(body: string): string {
  return ['BEGIN', 'END'].map((edge) => `-----${edge} PRIVATE KEY-----`).join(body);
}

export const privateKey: SecretRule = {
  ...REDACTS,
  id: 'private-key',
  title: 'Private key',
  explanation: 'A PEM, OpenSSH or PGP private key lets whoever reads the transcript act as its owner.',
  fix: 'Replace the key, and keep key files out of the folders that the server can read.',
  misses: 'A key without its BEGIN line, or in another format (DER, JWK, PuTTY).',
  detect(search: SecretSearch): readonly SecretHit[] {
    const { text } = search;
    if (!text.includes('PRIVATE KEY')) return NO_HITS;
    const headers = [...text.matchAll(HEADERS)];
    return headers.flatMap((header, index) => {
      const start = header.index + header[0].length;
      const end = Math.min(start + LONGEST_KEY, headers[index + 1]?.index ?? text.length);
      return hitsAfter(header, text.slice(start, end), search);
    });
  },
  examples: {
    hostile: [armoured(`\n${madeUp(64)}\n`), JSON.stringify({ pem: armoured(`\n${madeUp(64)}\n`) })],
    innocent: [armoured('\n...\n'), `const pem = \`${armoured('\\n${body}\\n')}\`;`],
  },
};
