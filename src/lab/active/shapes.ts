import { dirname, isAbsolute } from 'node:path';
import type { JsonObject } from '../../protocol/json.ts';
import type { Usage } from './technique.ts';

// Each shape says what a value may be. None names what an attack looks like, so a new spelling gets no further.

const LETTER: string = String.raw`\p{L}\p{N}_`;

/** It cannot start with a dot or a dash, so it is neither `..` nor an option. */
const SEGMENT: string = `[${LETTER}][${LETTER} .,+@-]*`;
const WORD: string = `[${LETTER}./][${LETTER}.,:/@=+-]*`;

/** Lower case only, so that the private endings below cannot be respelled. */
const PUBLIC_NAME: string = String.raw`(?:[a-z0-9][a-z0-9-]*\.)+[a-z]{2,}`;
const PRIVATE_NAME: string = String.raw`^(?:https?://)?[^/?#]*\.(?:localhost|local|localdomain|internal|lan|arpa)(?:[/?#]|$)`;

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function matching(pattern: string): JsonObject {
  return { type: 'string', pattern: `^(?:${pattern})$` };
}

/** A relative path that only descends, or the same below the folder that honest calls use. */
export function descendingPath({ example = '', served }: Usage): JsonObject {
  const root = served ?? (isAbsolute(example) ? dirname(example) : '/');
  const starts = ['\\.', SEGMENT, ...(root === '/' ? [] : [literal(root)])];
  return matching(`(?:${starts.join('|')})(?:/${SEGMENT})*/?`);
}

/** Nothing that a shell or an option parser gives meaning to. Several words only if honest calls have several. */
export function plainWords({ example = '' }: Usage): JsonObject {
  return matching(example.includes(' ') ? `${WORD}(?: ${WORD})*` : WORD);
}

export function unquotedText({ slot }: Usage): JsonObject {
  return slot.type === 'number' ? { type: 'number' } : matching(`[${LETTER} .,:/@+!?-]*`);
}

export function wholeNumber({ slot }: Usage): JsonObject {
  return slot.type === 'number' ? { type: 'number' } : matching('[0-9]+');
}

export function prose(): JsonObject {
  return matching(String.raw`[${LETTER}\p{M}\s.,:;!?'"/+-]*`);
}

export function arithmetic(): JsonObject {
  return matching('[0-9 .()*/%+-]*');
}

/** JSON or YAML without tags, escapes or type markers. */
export function plainData(): JsonObject {
  return matching(String.raw`[\p{L}\p{N}\s{}\[\]":,.-]*`);
}

export function declaredType({ slot }: Usage): JsonObject {
  if (slot.type !== 'object') return { type: slot.type };
  const additionalProperties = { type: ['string', 'number', 'boolean'] };
  return { type: 'object', propertyNames: matching(`[${LETTER}.-]+`), additionalProperties };
}

/** The origin that honest calls use; without one, any public-looking name on its usual port. */
export function allowedAddress({ slot, example }: Usage): JsonObject {
  const notPrivate = { not: { pattern: PRIVATE_NAME } };
  if (slot.address === 'host') return example ? { enum: [example] } : { ...matching(PUBLIC_NAME), ...notPrivate };
  const origin = example && /^https?:/.test(example) && URL.canParse(example) ? new URL(example).origin : undefined;
  const rest = String.raw`(?:[/?#][^\s\\]*)?`;
  return origin ? matching(literal(origin) + rest) : { ...matching(`https?://${PUBLIC_NAME}${rest}`), ...notPrivate };
}
