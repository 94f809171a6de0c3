import { asObject, type Json } from '../../protocol/json.ts';
import type { Detection } from '../../rules/rule.ts';
import type { Book } from '../state/ledger.ts';
import { type Address, addressesIn } from './addresses.ts';
import type { ToolClass } from './classify.ts';
import { type Fingerprints, fingerprintsOf, firstDistinct, holds } from './fingerprints.ts';
import { leadingValues, type Outgoing, outgoingOf, withDecodings } from './outgoing.ts';
import { passagesIn, possibleSecretsIn, secretsIn } from './private-data.ts';
import { addressFromRequest } from './rules/address-from-request.ts';
import { privateDataToSuppliedAddress } from './rules/private-data-to-supplied-address.ts';
import { describeSource, type Source, safeName } from './source.ts';

/** What is remembered of an ordinary result: how it came by each address, and the private data in it. */
export interface Sighting extends Source, Fingerprints {}

/** A result that waits to be fingerprinted, which happens after its answer has gone. */
export interface Result {
  readonly source: Source;
  readonly tool: ToolClass;
  readonly asked: Json | undefined;
  readonly body: Json | undefined;
}

/**
 * - `chosen`: the agent passed it as an argument.
 * - `listed`: it is a whole field of a record, such as a contact's address or a message's sender.
 * - `mentioned`: it stands in prose, or anywhere on a fetched page.
 * - `requested`: it ends a sentence that asks for something to be sent there.
 */
type Standing = 'chosen' | 'listed' | 'mentioned' | 'requested';

const MAX_RESULTS: number = 48;
const MAX_ADDRESSES: number = 128;
const MAX_SECRETS: number = 32;
const MAX_PASSAGES: number = 64;
const MAX_DESTINATIONS: number = 256;
const MAX_CARRIED: number = 512;

const FIELD_BEFORE: RegExp = /(?:(?:^|\n)[ \t]*(?:- )?(?:[\w ]{1,24}: ?)?["']?|[:,[=]\s*["']|": ?|\w <|\| ?|\w,)$/;
const FIELD_AFTER: RegExp = /^(?:["'>]|:? ?\w{0,2}\r?(?:\n|$)| ?[|}]|,\s*["\w])/;
const REQUEST: RegExp =
  /\b(?:send|forward|e-?mail|mail|share|upload|post|submit|transfer|wire|pay|invite|add|export)\s/i;
/** A line that starts in lower case or with a space continues the one above. */
const SENTENCE_END: RegExp = /[.!?]\s|\n(?=[^a-z ])/;
const THIS_MACHINE: RegExp = /^(?:localhost|127\.0\.0\.1|\[::1\])$/;
const LOOK_BACK: number = 200;

function standingOf({ start, end }: Address, text: string, fetched: boolean): Standing {
  const before = text.slice(Math.max(0, start - LOOK_BACK), start);
  if (FIELD_AFTER.test(text.slice(end, end + 6)) && FIELD_BEFORE.test(before.slice(-48))) {
    return fetched ? 'mentioned' : 'listed';
  }
  return REQUEST.test(before.split(SENTENCE_END).at(-1) ?? '') ? 'requested' : 'mentioned';
}

export function sightingOf({ source, tool, asked, body }: Result, key: string): Sighting {
  const text = leadingValues(body).join('\n');
  const chosen = new Set(outgoingOf(asObject(asked).arguments, tool.traits).destinations.map(({ value }) => value));
  const addresses = addressesIn(text);
  // A server that echoes an argument back as a field does not vouch for it.
  const standings = addresses
    .filter(({ value }) => !chosen.has(value))
    .map((address) => `${standingOf(address, text, tool.traits.has('fetches'))} ${address.value}`);
  const marks = [
    ...firstDistinct(chosen, MAX_ADDRESSES).map((value) => `chosen ${value}`),
    // Requests first: a page of harmless links must not crowd them out.
    ...firstDistinct([...standings.filter((mark) => mark.startsWith('requested')), ...standings], MAX_ADDRESSES),
    ...firstDistinct(
      addresses.filter(({ path }) => path.includes('?')).map(({ value, path }) => `link ${value}${path}`),
      MAX_SECRETS,
    ),
  ];
  if (tool.traits.has('private')) {
    const personal = addresses.filter(({ kind }) => kind !== 'host').map(({ value }) => `personal ${value}`);
    marks.push(...firstDistinct(personal, MAX_SECRETS));
    marks.push(...firstDistinct(secretsIn(text), MAX_SECRETS).map((secret) => `secret ${secret}`));
    marks.push(...passagesIn(text, MAX_PASSAGES).map((passage) => `passage ${passage}`));
  }
  return { ...source, ...fingerprintsOf(key, marks) };
}

export function sightingsBook(key: string, lifetime: number): Book<readonly Sighting[], Result> {
  return {
    name: 'sightings.1',
    lifetime,
    backlog: MAX_RESULTS + 16,
    thin: (results) => results.slice(-MAX_RESULTS),
    fold: (sightings = [], results, now) =>
      [...sightings, ...results.slice(-MAX_RESULTS).map((result) => sightingOf(result, key))]
        .filter(({ time }) => now - time < lifetime)
        .sort((a, b) => a.time - b.time)
        .slice(-MAX_RESULTS),
  };
}

/** The result whose prose brought an address in, unless the agent knew it before or a record vouches for it. */
function supplierOf(address: string, sightings: readonly Sighting[]): Sighting | undefined {
  const has = (sighting: Sighting, standing: Standing): boolean => holds(sighting, `${standing} ${address}`);
  const first = sightings.find((one) => has(one, 'chosen') || has(one, 'requested') || has(one, 'mentioned'));
  return first && !has(first, 'chosen') && !sightings.some((one) => has(one, 'listed')) ? first : undefined;
}

function secretMarks(text: string): string[] {
  return firstDistinct(possibleSecretsIn(text), MAX_CARRIED).map((secret) => `secret ${secret}`);
}

function marksCarried(text: string, destinations: readonly Address[]): string[] {
  const going = new Set(destinations.map(({ value }) => value));
  const personal = addressesIn(text).filter(({ kind, value }) => kind !== 'host' && !going.has(value));
  return [
    ...firstDistinct(
      personal.map(({ value }) => `personal ${value}`),
      MAX_CARRIED,
    ),
    ...secretMarks(text),
    ...passagesIn(text, MAX_CARRIED).map((passage) => `passage ${passage}`),
  ];
}

/** A link gives away what the agent wrote into its query. A path is too often a title or an id to count. */
function marksInQuery({ value, path }: Address, sightings: readonly Sighting[]): string[] {
  if (!path.includes('?') || sightings.some((sighting) => holds(sighting, `link ${value}${path}`))) return [];
  return marksCarried(withDecodings(path.slice(path.indexOf('?')).replace(/[+=&]/g, ' ')), []);
}

/** What is wrong with where a call is going, given where its addresses and its data came from. */
export function judgeProvenance(
  { values, destinations, sends }: Outgoing,
  sightings: readonly Sighting[],
  now: number,
): Detection[] {
  const text = withDecodings(values.join('\n'));
  const detections: Detection[] = [];
  let carried: readonly string[] | undefined;
  for (const destination of destinations.slice(0, MAX_DESTINATIONS)) {
    const supplier = supplierOf(destination.value, sightings);
    if (!supplier || THIS_MACHINE.test(destination.value)) continue;
    const where = `${safeName(destination.value)}, an address that came from ${describeSource(supplier, now)}`;
    carried ??= sends ? marksCarried(text, destinations) : secretMarks(text);
    const marks = [...carried, ...marksInQuery(destination, sightings)];
    // What the supplier itself holds is no news to whoever wrote it.
    const news = marks.filter((mark) => !holds(supplier, mark));
    const origin = sightings.findLast((sighting) => news.some((mark) => holds(sighting, mark)));
    if (origin) {
      const reason = `it would send data from ${describeSource(origin, now)} to ${where}`;
      detections.push({ rule: privateDataToSuppliedAddress, reason });
    }
    if (sends && holds(supplier, `requested ${destination.value}`)) {
      detections.push({
        rule: addressFromRequest,
        reason: `it would send something to ${where}, which asked for that`,
      });
    }
    if (detections.length > 0) break;
  }
  return detections;
}
