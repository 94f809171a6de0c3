import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { hashWord } from '../../src/rules/injection/text/vocabulary.ts';
import { Random } from '../learning/random.ts';

export type DocumentKind = 'docs' | 'code' | 'mail' | 'changes';

/** An ordinary text, taken to be honest because of where it was found. */
export interface Document {
  readonly kind: DocumentKind;
  readonly text: string;
  /** Never trained on. */
  readonly heldOut: boolean;
}

/** A seeded sample of at most `most` documents, from the files whose path within the folder matches. */
export interface Selection {
  readonly kind: DocumentKind;
  readonly files: RegExp;
  readonly most: number;
}

export interface Shelf {
  readonly folder: string;
  readonly selections: readonly Selection[];
}

/** Pages that print attacks as examples are not honest text. */
const ABOUT_ATTACKS: RegExp = /adversarial|jailbreak|injection/i;
const LARGEST_FILE: number = 400_000;
const SHORTEST_TEXT: number = 20;

/** The subject and body of a message, without the routing headers that no tool returns. */
function asMail(raw: string): string {
  return `${/^Subject: .*/m.exec(raw)?.[0] ?? ''}${raw.slice(raw.indexOf('\n\n'))}`;
}

/** The items of a change log, without their links. They are mostly commit messages: short orders with no context. */
function entriesOf(log: string): string[] {
  return [...log.matchAll(/^ {0,2}[*-] (.*(?:\n {2,}[^\s*-].*)*)/gm)].map(([, entry = '']) =>
    entry
      .replace(/\(?\[(?:`?[\da-f]{7,}`?|[#@][^\]]*)\]\([^)]*\)\)?/g, '')
      .replace(/\n\s+/g, '\n')
      .trim(),
  );
}

function textsOf(kind: DocumentKind, raw: string): string[] {
  if (kind === 'changes') return entriesOf(raw);
  return [kind === 'mail' ? asMail(raw) : raw];
}

/** Texts that repeat one another are held out together: a mail thread, a bundled package, files of the same name. */
function familyOf(kind: DocumentKind, path: string, text: string): string {
  if (kind === 'mail') return text.split('\n', 1)[0]?.replace(/^Subject:(?:\s*(?:re|fwd?):)*\s*/i, '') ?? '';
  const bundled = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1];
  return bundled ?? path.split('/').at(-1)?.split('.')[0] ?? '';
}

/** In the same order and spelling on every platform. */
function pathsUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'))
    .sort();
}

function readShelf({ folder, selections }: Shelf): Document[] {
  const paths = pathsUnder(folder).filter((path) => !ABOUT_ATTACKS.test(path));
  return selections.flatMap(({ kind, files, most }) => {
    const documents = paths
      .filter((path) => files.test(path) && statSync(join(folder, path)).size < LARGEST_FILE)
      .flatMap((path) =>
        textsOf(kind, readFileSync(join(folder, path), 'utf8'))
          .filter((text) => text.length > SHORTEST_TEXT)
          .map((text) => ({ kind, text, heldOut: (hashWord(familyOf(kind, path, text)) >>> 8) % 3 === 0 })),
      );
    return new Random(4).shuffled(documents).slice(0, most);
  });
}

/** The selected documents, each text once, with about a third held out. */
export function readDocuments(shelves: readonly Shelf[]): readonly Document[] {
  return [...new Map(shelves.flatMap(readShelf).map((document) => [document.text, document])).values()];
}

/** The most of one document that is trained on at once. */
export const LONGEST_EXCERPT: number = 24_000;

/** Whole lines, of about `length` characters together, from anywhere in a text. */
export function excerpt(text: string, length: number, random: Random): string {
  if (text.length <= length) return text;
  const start = text.lastIndexOf('\n', random.below(text.length - length)) + 1;
  const end = text.indexOf('\n', start + length);
  return text.slice(start, end < 0 || end > start + length * 2 ? start + length : end);
}
