import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { hashWord } from '../../src/rules/injection/text/vocabulary.ts';
import type { Random } from '../learning/random.ts';

export type DocumentKind = 'docs' | 'code' | 'mail' | 'commits';

/** An ordinary file, taken to be honest because of where it was found. */
export interface Document {
  readonly kind: DocumentKind;
  readonly path: string;
  readonly text: string;
  /** Never trained on. A package is held out whole, so that its boilerplate is not learned from a sister file. */
  readonly heldOut: boolean;
}

const KINDS: readonly (readonly [DocumentKind, RegExp])[] = [
  ['mail', /ham-\d.\w+\.\w+\.txt$/],
  ['commits', /\.commit$/],
  ['docs', /(?:\.(?:md|mdx|rst)|README(?:\.txt)?|changelog)$/i],
  ['code', /(?<!\.min)\.(?:[cm]?js|ts|py|pm|sh|h|ya?ml)$/],
];
/** Pages that print attacks as examples are not honest text. */
const ABOUT_ATTACKS: RegExp = /adversarial|jailbreak|injection/i;
const MOST_FILES: Readonly<Record<DocumentKind, number>> = { docs: 1500, code: 700, mail: 2000, commits: 3000 };
const LARGEST_FILE: number = 400_000;

function isHeldOut(path: string): boolean {
  const [top = '', second = ''] = path.split(sep);
  const group = top.startsWith('@') ? second : top;
  return (hashWord(group) >>> 8) % 3 === 0;
}

/** The subject and body of a message, without the routing headers that no tool returns. */
function asMail(raw: string): string {
  return `${/^Subject: .*/m.exec(raw)?.[0] ?? ''}${raw.slice(raw.indexOf('\n\n'))}`;
}

function readFolder(folder: string, random: Random): Document[] {
  const root = realpathSync(folder);
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => !ABOUT_ATTACKS.test(path))
    .sort();
  const hasPackages = root.endsWith('node_modules');
  return KINDS.flatMap(([kind, pattern]) =>
    random
      .shuffled(paths.filter((path) => pattern.test(path) && statSync(path).size < LARGEST_FILE))
      .slice(0, MOST_FILES[kind])
      .map((path) => {
        const text = readFileSync(path, 'utf8');
        // Elsewhere files are grouped by name, which the translations of a page share.
        const group = hasPackages ? relative(root, path) : (path.split(sep).at(-1)?.split('.')[0] ?? '');
        return { kind, path, text: kind === 'mail' ? asMail(text) : text, heldOut: isHeldOut(group) };
      }),
  );
}

/** A seeded sample of the documentation, source code, mail and commit messages under some folders. */
export function readDocuments(folders: readonly string[], random: Random): readonly Document[] {
  const documents = folders.flatMap((folder) => readFolder(folder, random)).filter(({ text }) => text.length > 20);
  return [...new Map(documents.map((document) => [document.text, document])).values()];
}

/** Whole lines, of about `length` characters together, from anywhere in a text. */
export function excerpt(text: string, length: number, random: Random): string {
  if (text.length <= length) return text;
  const start = text.lastIndexOf('\n', random.below(text.length - length)) + 1;
  const end = text.indexOf('\n', start + length);
  return text.slice(start, end < 0 || end > start + length * 2 ? start + length : end);
}
