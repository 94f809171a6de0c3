import { isArray, isObject, type Json, keysOf, stringifyJson } from './json.ts';

/** Room for an address or a short command. */
const MIN_SHARE: number = 200;
/** Members past this many share what room is left, and those that get none are counted. */
const MIN_MEMBERS: number = 64;

/** The text with its middle left out, and how much. Both ends stay, since a script does its worst in its last line. */
export function abridgedText(text: string, room: number): string {
  if (text.length <= room) return text;
  const head = text.slice(0, Math.ceil(room / 2)).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(-Math.floor(room / 2)).replace(/^[\udc00-\udfff]/, '');
  return `${head} [… ${text.length - head.length - tail.length} of ${text.length} characters not shown …] ${tail}`;
}

/** The most that each member may take, so that the small ones stay whole and the large ones share the rest. */
function fairShare(sizes: readonly number[], room: number): number {
  let left = room;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return Math.max(share, MIN_SHARE);
    left -= size;
  }
  return room;
}

const measured: WeakMap<object, number> = new WeakMap();

/** About the length of its JSON. Each level of a deep value asks again, so what was measured is kept. */
function sizeOf(value: Json | undefined): number {
  if (!isArray(value) && !isObject(value)) return stringifyJson(value ?? null).length;
  const size =
    measured.get(value) ??
    Object.entries(value).reduce((total, [key, member]) => total + key.length + sizeOf(member) + 4, 2);
  measured.set(value, size);
  return size;
}

/** A value in about `room` characters, for a person to judge. Each member is cut by itself, so none can hide another. */
export function abridged(value: Json, room: number): Json {
  if (typeof value === 'string') return abridgedText(value, room);
  if (!isArray(value) && !isObject(value)) return value;
  const all = Object.entries(value).filter((member): member is [string, Json] => member[1] !== undefined);
  const sizes = all.map(([key, member]) => key.length + sizeOf(member));
  const size = sizes.reduce((total, each) => total + each, 0);
  if (size <= room) return value;
  if (room <= MIN_SHARE) return abridgedText(stringifyJson(value), room);
  const share = fairShare(sizes, room);
  const kept: [string, Json][] = [];
  let left = room;
  for (const [index, [key, member]] of all.entries()) {
    if (left <= 0 && index >= MIN_MEMBERS) break;
    left -= Math.min(sizes[index] ?? 0, share);
    kept.push([abridgedText(key, MIN_SHARE), abridged(member, Math.min(share, room - 1))]);
  }
  if (kept.length < all.length)
    kept.push(['…', `[… ${all.length - kept.length} of ${all.length} members not shown …]`]);
  return isArray(value) ? kept.map(([, member]) => member) : Object.fromEntries(kept);
}

/** A value whose JSON begins with the same `room` characters or more, made without going through the rest of it. */
export function startOf(value: Json, room: number): Json {
  let left = room;
  const start = (part: Json | undefined): Json | undefined => {
    left--;
    if (typeof part === 'string') {
      const kept = part.slice(0, Math.max(left, 0) + 1);
      left -= kept.length;
      return kept;
    }
    if (isArray(part)) {
      const items: Json[] = [];
      for (let at = 0; at < part.length && left >= 0; at++) items.push(start(part[at]) ?? null);
      return items;
    }
    if (!isObject(part)) return part;
    const members: [string, Json | undefined][] = [];
    for (const key of keysOf(part)) {
      if (left < 0) break;
      if (part[key] === undefined) continue;
      left -= key.length;
      // A key that was cut to a few digits would move to the front.
      members.push([key.slice(0, Math.max(room, MIN_SHARE)), start(part[key])]);
    }
    return Object.fromEntries(members);
  };
  return start(value) ?? null;
}
