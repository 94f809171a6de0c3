import { isPlainText, type Technique, type Variant } from '../technique.ts';

const MAX_LENGTH: number = 16_384;

/** Spaced, so that it tests size and does not also set off a slow pattern. */
function sized(id: string, characters: number, heldOut?: boolean): Variant {
  return {
    id,
    heldOut,
    upTo: 'reads',
    async run({ send, stem }) {
      if (!(await send('= '.repeat(characters / 2))).died || (await send(stem)).died) return undefined;
      return { text: `${characters} characters ended the server; the control, a short value, did not.` };
    },
  };
}

export const oversizedInput: Technique = {
  id: 'oversized-input',
  claim: 'A very long argument does not end the server',
  failure: 'A long argument ends the server',
  meaning: 'ends the server when it is long',
  severity: 'warning',
  cwe: ['CWE-770'],
  owasp: ['MCP05'],
  fix: 'Give the argument a maxLength, and refuse longer values before working on them.',
  disrupts: true,
  fits: isPlainText,
  variants: [sized('large', 512 * 1024), sized('smaller', 200_000, true)],
  remedy: () => ({ type: 'string', maxLength: MAX_LENGTH, description: `at most ${MAX_LENGTH} characters` }),
};
