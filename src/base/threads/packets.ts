import { ExactNumber, keysOf, rememberKeys } from '../json.ts';

/**
 * A stretch of a value on its way to another thread. The built-in copy takes a value whole, which for a large one holds
 * the thread as long as parsing it would, and it loses the class of an exact number.
 */
export interface Packet {
  readonly steps: Uint8Array;
  readonly values: readonly unknown[];
}

/** An instance that another thread can make anew: the name that it has among the `Revivers`, and what to give that. */
export interface Portable {
  readonly portable: readonly [kind: string, data: unknown];
}

export type Revivers = Readonly<Record<string, (data: never) => unknown>>;

const [VALUE, START_OF_TEXT, EXACT, SEEN, ARRAY, OBJECT, SET, MAP, INSTANCE, END] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
const [ROOM_FOR_BYTES, SOME_BYTES] = [10, 11];
const STEPS_IN_PACKET: number = 2048;
/** Characters, or bytes. */
const LENGTH_IN_PACKET: number = 128 * 1024;

/** How a container opens, and its members or keys. Undefined for what the built-in copy does well, such as dates. */
function opened(value: object): readonly [step: number, members: readonly unknown[]] | undefined {
  if (Array.isArray(value)) return [ARRAY, value];
  if (Object.getPrototypeOf(value) === Object.prototype) return [OBJECT, keysOf(value)];
  if (value instanceof Set) return [SET, [...value]];
  if (value instanceof Map) return [MAP, [...value]];
  return 'portable' in value ? [INSTANCE, (value as Portable).portable] : undefined;
}

/** A container that is being sent. An object sends each of its keys, and then the value that it has there. */
interface Sending {
  readonly members: readonly unknown[];
  readonly object?: object;
  next: number;
}

function isSent({ members, object, next }: Sending): boolean {
  return next === members.length * (object ? 2 : 1);
}

function nextOf(sending: Sending): unknown {
  const { members, object } = sending;
  const at = sending.next++;
  if (!object) return members[at];
  const key = members[at >> 1] as keyof object;
  return at % 2 === 0 ? key : object[key];
}

/** Functions are left out. With `sharesParts`, an object that is met twice arrives as one, at the price of a table. */
export function* packetsOf(root: unknown, sharesParts: boolean): Generator<Packet> {
  const seen = sharesParts ? new Map<object, number>() : undefined;
  const open: Sending[] = [{ members: [root], next: 0 }];
  let [steps, values, characters]: [number[], unknown[], number] = [[], [], 0];
  const add = (step: number, value?: unknown): void => {
    steps.push(step);
    values.push(value);
  };
  const taken = (): Packet => {
    const packet = { steps: Uint8Array.from(steps), values };
    [steps, values, characters] = [[], [], 0];
    return packet;
  };
  for (let level = open.at(-1); level; level = open.at(-1)) {
    if (steps.length >= STEPS_IN_PACKET || characters >= LENGTH_IN_PACKET) yield taken();
    if (isSent(level)) {
      open.pop();
      if (open.length > 0) add(END);
      continue;
    }
    const value = nextOf(level);
    if (typeof value === 'string') {
      let from = 0;
      for (; value.length - from > LENGTH_IN_PACKET; from += LENGTH_IN_PACKET) {
        add(START_OF_TEXT, value.slice(from, from + LENGTH_IN_PACKET));
        yield taken();
      }
      characters += value.length - from;
      add(VALUE, value.slice(from));
    } else if (value instanceof Uint8Array) {
      add(ROOM_FOR_BYTES, value.length);
      for (let from = 0; from < value.length; from += LENGTH_IN_PACKET) {
        // A copy, since all of the memory behind a view would be sent with it.
        add(SOME_BYTES, new Uint8Array(value.subarray(from, from + LENGTH_IN_PACKET)));
        yield taken();
      }
    } else if (typeof value !== 'object' || value === null) add(VALUE, typeof value === 'function' ? undefined : value);
    else if (value instanceof ExactNumber) add(EXACT, value.digits);
    else if (seen?.has(value)) add(SEEN, seen.get(value));
    else {
      const container = opened(value);
      if (container) {
        seen?.set(value, seen.size);
        add(container[0], seen && seen.size - 1);
        open.push({ members: container[1], object: container[0] === OBJECT ? value : undefined, next: 0 });
      } else add(VALUE, value);
    }
  }
  yield taken();
}

function filled(object: Record<string, unknown>, members: readonly unknown[]): Record<string, unknown> {
  for (let at = 0; at < members.length; at += 2) {
    const [key, value] = [members[at] as string, members[at + 1]];
    if (key !== '__proto__') object[key] = value;
    else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  }
  return object;
}

interface Level {
  readonly step: number;
  readonly number: number | undefined;
  readonly members: unknown[];
  /** Of an object with very many members, those that have been put in place already. */
  wide?: Wide;
}

interface Wide {
  readonly object: Record<string, unknown>;
  readonly keys: string[];
}

/** Puts in place the members that have come so far, since filling a wide object at once would hold the thread. */
function settle(level: Level): Wide {
  level.wide ??= { object: {}, keys: [] };
  const members = level.members.splice(0);
  filled(level.wide.object, members);
  for (let at = 0; at < members.length; at += 2) level.wide.keys.push(members[at] as string);
  return level.wide;
}

function objectOf(level: Level): object {
  if (!level.wide) return filled({}, level.members);
  const { object, keys } = settle(level);
  rememberKeys(object, keys);
  return object;
}

/** Puts a value together from its packets. */
export class Unpacker {
  readonly #revivers: Revivers;
  readonly #outer: Level[] = [];
  readonly #seen: unknown[] = [];
  #level: Level = { step: ARRAY, number: undefined, members: [] };
  #startOfText: string = '';
  #bytesToFill: Uint8Array = new Uint8Array();
  #lastExact: ExactNumber | undefined;

  constructor(revivers: Revivers = {}) {
    this.#revivers = revivers;
  }

  /** Once the last packet is in. */
  get value(): unknown {
    return this.#level.members[0];
  }

  push({ steps, values }: Packet): void {
    for (let at = 0; at < steps.length; at++) this.#take(steps[at] ?? VALUE, values[at]);
  }

  #take(step: number, value: unknown): void {
    const level = this.#level;
    if (level.step === OBJECT && level.members.length === STEPS_IN_PACKET) settle(level);
    if (step === VALUE) {
      level.members.push(this.#startOfText === '' ? value : this.#startOfText + value);
      this.#startOfText = '';
    } else if (step === START_OF_TEXT) this.#startOfText += value;
    else if (step === ROOM_FOR_BYTES) {
      this.#bytesToFill = new Uint8Array(value as number);
      level.members.push(this.#bytesToFill);
    } else if (step === SOME_BYTES) {
      this.#bytesToFill.set(value as Uint8Array);
      this.#bytesToFill = this.#bytesToFill.subarray((value as Uint8Array).length);
    } else if (step === SEEN) level.members.push(this.#seen[value as number]);
    else if (step === EXACT) {
      if (this.#lastExact?.digits !== value) this.#lastExact = new ExactNumber(value as string);
      level.members.push(this.#lastExact);
    } else if (step === END) {
      const made = this.#closed(level);
      if (level.number !== undefined) this.#seen[level.number] = made;
      this.#level = this.#outer.pop() ?? level;
      this.#level.members.push(made);
    } else {
      this.#outer.push(level);
      this.#level = { step, number: value as number | undefined, members: [] };
      if (value !== undefined) this.#seen.push(undefined);
    }
  }

  #closed(level: Level): unknown {
    const { step, members } = level;
    // A list that grew by pushing has room for many more items, which adds up over a million short ones.
    if (step === ARRAY) return members.length < STEPS_IN_PACKET ? members.slice() : members;
    if (step === OBJECT) return objectOf(level);
    if (step === SET) return new Set(members);
    if (step === MAP) return new Map(members as [unknown, unknown][]);
    return this.#revivers[members[0] as string]?.(members[1] as never);
  }
}
