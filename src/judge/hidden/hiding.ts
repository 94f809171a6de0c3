import type { Json } from '../../base/json.ts';
import { forEachString, mapStrings, type Place } from '../../base/strings.ts';
import { Pace } from '../../base/threads/pace.ts';
import type { Act } from '../../describe/act.ts';
import type { Cut } from '../../rules/injection/excise.ts';
import { hasMarker, MARKERS } from '../../rules/markers.ts';
import type { Span } from '../../rules/rule.ts';
import { isDistinctive } from '../../rules/secret/values.ts';
import { actOf, type Crossing } from '../crossing.ts';
import { unframed } from './margins.ts';
import type { CallerMemory, Hidden, HiddenTexts } from './memory.ts';
import { Places } from './places.ts';

type Beside = Pick<Place, 'holder'>;

interface Numbered {
  /** In the order of `mapStrings`. */
  readonly number: number;
  readonly text: string;
  readonly place: Beside;
}

function stringsWhere(body: Json, isWanted: (text: string, number: number) => boolean): Numbered[] {
  const found: Numbered[] = [];
  let number = -1;
  forEachString(body, (text, place) => {
    if (isWanted(text, ++number)) found.push({ number, text, place });
  });
  return found;
}

/** Remembers what is taken out of one result, and gives each marker the reference that it needs. */
export class Hiding {
  readonly #memory: CallerMemory;
  readonly #places: Places;
  /** Where a secret may go back to, and a cut, if they did not come from a file. */
  readonly #forSecrets: readonly string[];
  readonly #forCuts: readonly string[];
  /** The result of an edit quotes the file as a diff. */
  readonly #isDiff: boolean;
  /** From a failure even a plain word is removed, if it has a secret's name. */
  readonly #failed: boolean;
  /** A result may hold a hundred thousand markers. */
  readonly #pace: Pace = new Pace();

  constructor(memory: CallerMemory, crossing: Crossing, act: Act) {
    const places = new Places(crossing.server.name, act, crossing.arguments, ['read', 'write']);
    const known = (...keys: (string | undefined)[]): string[] =>
      crossing.failed ? [] : keys.filter((key) => key !== undefined);
    this.#memory = memory;
    this.#failed = crossing.failed === true;
    this.#places = places;
    this.#forSecrets = known(places.record, places.service, places.origin);
    this.#forCuts = known(places.record);
    this.#isDiff = act.paths.some(({ access, via }) => access === 'write' && via === 'argument');
  }

  /** The marker to show in place of the secret at `span` of `text`. */
  async secret(marker: string, text: string, { start, end }: Span, place: Beside): Promise<string> {
    await this.#pace.giveWay();
    const places = this.#forSecrets.length > 0 ? this.#forSecrets : this.#fileAt(text, start, place);
    return this.#memory.hide(places, marker, {
      ...this.#describe(text.slice(start, end), text, start),
      isSecret: !this.#failed || isDistinctive(text.slice(start, end)),
    });
  }

  /** The sanitised body, with a reference after each marker that needs one. */
  async cuts(body: Json, cuts: ReadonlyMap<number, readonly Cut[]>): Promise<Json> {
    await this.#pace.giveWay();
    const marked = new Map<number, string>();
    for (const { number, text, place } of stringsWhere(body, (_text, each) => cuts.has(each))) {
      let result = '';
      let copied = 0;
      for (const { end, marker, text: cut, scalar } of cuts.get(number) ?? []) {
        await this.#pace.giveWay();
        const start = end - marker.length;
        const places = [...this.#forCuts, ...this.#fileAt(text, start, place)];
        result +=
          text.slice(copied, start) +
          this.#memory.hide(places, marker, { ...this.#describe(cut, text, start), scalar });
        copied = end;
      }
      marked.set(number, result + text.slice(copied));
    }
    let number = 0;
    return mapStrings(body, (text) => marked.get(number++) ?? text);
  }

  /** Notes the markers that a result held before we touched it, as a manual about them does. */
  async literals(body: Json): Promise<void> {
    if (this.#isDiff) return;
    for (const { text, place } of stringsWhere(body, hasMarker)) {
      for (const { index, 0: marker } of text.matchAll(MARKERS)) {
        await this.#pace.giveWay();
        this.#memory.noteLiteral([...this.#forCuts, ...this.#fileAt(text, index, place)], marker);
      }
    }
  }

  #fileAt(text: string, offset: number, { holder }: Beside): readonly string[] {
    const file = this.#places.fileAt(text, offset, holder);
    return file === undefined ? [] : [file];
  }

  #describe(hidden: string, text: string, start: number): Hidden {
    const isEscaped = hidden.includes('\\') && /^\s{0,64}[[{"]/.test(text) && isInQuotes(text, start);
    return { text: hidden, isEscaped, ...unframed(hidden, text, start, this.#isDiff) };
  }
}

/** Undefined for a message that is no tool's output and no document, since nothing in it is ever written back. */
export async function hidingFor(crossing: Crossing, hidden: HiddenTexts): Promise<Hiding | undefined> {
  if (crossing.kind === 'error' || (crossing.topic !== 'tool' && crossing.topic !== 'resource')) return undefined;
  const act = await actOf(crossing);
  return new Hiding(hidden.openFor(crossing.principal.id), crossing, act);
}

/** Enough to reach the start of a line that a person wrote, or the nearest key of JSON on one line. */
const LOOK_BACK: number = 4096;

/** Whether the last quotation mark before a position opens a string of JSON. */
export function isInQuotes(text: string, offset: number): boolean {
  const before = text.slice(Math.max(0, offset - LOOK_BACK), offset);
  const line = before.slice(before.lastIndexOf('\n') + 1).replace(/\\./g, '');
  const quote = line.lastIndexOf('"');
  if (quote < 0) return before.length === LOOK_BACK && !before.includes('\n');
  return /(?:^|[:,[{=])$/.test(line.slice(0, quote).trimEnd().slice(-1));
}
