import { asNumber, asObject, asString, isArray, isObject, type Json, keysOf } from '../../base/json.ts';
import type { Output } from '../crossing.ts';

const COUNT_PARAMETER: RegExp =
  /^(?:n|k|limit|count|top|first|last|take|rows|top_?[kn]|(?:per_?page|(?:page|batch)_?size)|(?:max|num|number_?of)_?(?:results|records|rows|items|count|entries))$/i;
const ID_LIST_PARAMETER: RegExp = /(?:^|_)ids$|Ids$/;
/** The opening of the first object in the first list of objects, up to its first key. */
const FIRST_RECORD: RegExp = /\[\s{0,64}(\{\s{0,64}"[^"\\]{1,64}")/;
const SEPARATORS: readonly string[] = [',', '\t', '|'];
const HEAD_CHARACTERS: number = 2048;
const MAX_DEPTH: number = 3;

/** How many records a call asks for, where its arguments say so; else 0. */
export function recordsAsked(input: Json | undefined, depth: number = 0): number {
  let most = 0;
  const members = asObject(input);
  for (const name of keysOf(members)) {
    const value = members[name];
    if (isArray(value)) most = Math.max(most, ID_LIST_PARAMETER.test(name) ? value.length : 0);
    else if (isObject(value)) most = Math.max(most, depth < MAX_DEPTH ? recordsAsked(value, depth + 1) : 0);
    else if (COUNT_PARAMETER.test(name)) most = Math.max(most, asNumber(value) ?? (Number(asString(value)) || 0));
    else if (name === 'sql' || name === 'query') {
      most = Math.max(most, Number(/\blimit\s{1,8}(\d{1,15})\b/i.exec(asString(value) ?? '')?.[1] ?? 0));
    }
  }
  return most;
}

function occurrences(text: string, piece: string): number {
  let count = 0;
  for (let at = text.indexOf(piece); at !== -1; at = text.indexOf(piece, at + piece.length)) count++;
  return count;
}

/** Whether the first three lines are split alike, as the rows of CSV, TSV or a Markdown table are. */
function isTable(head: string): boolean {
  const second = head.indexOf('\n') + 1;
  // Prose, the usual case, is told by its blank line or by the space after its commas.
  if (second === 0 || head[second] === '\n' || /^[^,\t|\n]*(?:, |\n)/.test(head)) return false;
  const rows = head.split('\n', 3);
  return (
    rows.length === 3 &&
    SEPARATORS.some((separator) => {
      const count = occurrences(rows[0] ?? '', separator);
      return count > 0 && rows.every((row) => occurrences(row, separator) === count);
    })
  );
}

/** Counts by searching for what starts each record: parsing a large result a second time would cost far more. */
function recordsInText(text: string): number {
  const head = text.slice(0, HEAD_CHARACTERS).trimStart();
  if (head.startsWith('{') && head.includes('}\n{')) return occurrences(text, '\n{') + 1;
  if (head.startsWith('[') || head.startsWith('{')) {
    const opening = FIRST_RECORD.exec(head)?.[1];
    if (opening) return occurrences(text, opening);
    if (/^\[\s*\]/.test(head)) return 0;
    return /^\[\s*["\d]/.test(head) ? occurrences(text, ',') + 1 : 1;
  }
  if (head.startsWith('- ')) return occurrences(text, '\n- ') + 1;
  return isTable(head) ? occurrences(text.trimEnd(), '\n') : 1;
}

function longestList(value: Json | undefined, depth: number): number {
  if (isArray(value)) return value.length;
  if (!isObject(value) || depth > MAX_DEPTH) return 0;
  return keysOf(value).reduce((most, key) => Math.max(most, longestList(value[key], depth + 1)), 0);
}

/** An estimate of the records in what a tool or a resource returned. */
export function recordsIn({ parts, data }: Output): number {
  let records = 0;
  for (const part of parts) records += typeof part === 'string' ? recordsInText(part) : 1;
  return data === undefined ? records : Math.max(records, longestList(data, 0), 1);
}

/** The UTF-8 size of every value in a result, without the syntax around them. */
export function bytesIn(value: Json | undefined): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  if (!isArray(value) && !isObject(value)) return String(value ?? '').length;
  return Object.values(value).reduce<number>((total, member) => total + bytesIn(member), 0);
}
