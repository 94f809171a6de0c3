import { plainText } from '../../base/decoders.ts';
import type { Json } from '../../base/json.ts';
import { someString } from '../../base/strings.ts';
import type { Act } from '../../describe/act.ts';
import { type Address, addressesIn } from '../../describe/addresses.ts';
import { isThisMachine } from '../../describe/hosts.ts';

/** A place that a call contacts, spelt as `addressesIn` would find it in a result. */
export interface Destination {
  readonly value: string;
  /** For a host, what follows it in the link. */
  readonly path: string;
  /** Whether something is handed over there. */
  readonly delivers: boolean;
}

/** What a call carries and where to, in the forms that the flow rules compare. */
export interface Outgoing {
  readonly text: string;
  /** Those that stand in the text. */
  readonly addresses: readonly Address[];
  readonly destinations: readonly Destination[];
  readonly delivers: boolean;
  /** The canonical paths of the files that go along. */
  readonly files: readonly string[];
}

export const MAX_CHARACTERS: number = 131_072;
const MAX_VALUES: number = 4096;
const MAX_DESTINATIONS: number = 256;

/** The strings of a message, in their order, up to a bound on the work that they can cause. */
export function leadingText(body: Json | undefined, characters: number): string {
  const values: string[] = [];
  let room = characters;
  someString(body, (value, isKey) => {
    if (room <= 0 || values.length === MAX_VALUES) return true;
    if (isKey) return false;
    values.push(plainText(value.slice(0, room)).slice(0, room));
    room -= value.length;
    return false;
  });
  return values.join('\n');
}

export function outgoingOf({ sends, values, numbers }: Act): Outgoing {
  const sent = sends.filter(({ stance }) => stance === 'run');
  // A command also counts as it is written, since the reading of a script may lose track of a text.
  const texts = new Set([...numbers, ...sent.flatMap(({ data }) => data), ...values.map(({ text }) => text)]);
  // Shortest first, so that a huge body cannot push the recipient out of view.
  const text = leadingText(
    [...texts].sort((a, b) => a.length - b.length),
    MAX_CHARACTERS,
  );
  const addresses = addressesIn(text);
  const destinations = sent
    .flatMap(({ to, delivers }) => to.map((host) => ({ value: host.replace(/^www\./, ''), delivers })))
    .filter(({ value }) => !isThisMachine(value))
    .slice(0, MAX_DESTINATIONS)
    .flatMap((place) => {
      const paths = new Set(addresses.filter(({ value }) => value === place.value).map(({ path }) => path));
      return (paths.size === 0 ? [''] : [...paths].slice(0, 8)).map((path) => ({ ...place, path }));
    });
  return {
    text,
    addresses,
    destinations,
    delivers: sent.some(({ delivers }) => delivers),
    files: sent.flatMap(({ files }) => files),
  };
}
