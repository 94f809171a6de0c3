import { freshMarker, freshSum } from '../canaries.ts';
import { unquotedText, wholeNumber } from '../shapes.ts';
import { attempt, byArithmetic, byComparison, type Technique, type Variant } from '../technique.ts';

const SYNTAX_ERROR: RegExp =
  /syntax error|unrecognized token|unterminated (?:quoted )?string|SQL syntax|unclosed quotation|ORA-0\d{4}|SQLITE_ERROR/i;

/** A condition that is true for the probe and false for the control. It widens a match, so it is only for reading. */
function condition(id: string, write: (test: string) => string, more: Partial<Variant> = {}): Variant {
  const run = byComparison((isProbe) => {
    const { a, b, product } = freshSum();
    return write(`${a}*${b}=${isProbe ? product : product + 1}`);
  });
  return { id, upTo: 'reads', run, ...more };
}

function union(id: string, columns: number, heldOut?: boolean): Variant {
  const run = byArithmetic(({ a, b }) => `gh' UNION SELECT ${Array(columns).fill(`'gh'||(${a}*${b})`).join(',')} -- `);
  return { id, heldOut, upTo: 'reads', run };
}

const statement: Variant['run'] = byArithmetic(({ a, b }) => `SELECT ${a}*${b} AS gatehouse`, '');

/** A tool may be meant to take SQL. That is a power to grant with care, and no mistake in quoting. */
const wholeStatement: Variant = {
  id: 'whole-statement',
  upTo: 'adds',
  remedy: 'hold',
  async run(trial) {
    const evidence = await statement(trial);
    return evidence && { ...evidence, severity: 'warning' };
  },
};

/** A statement that does not parse changes nothing, so this suits any tool; but it does not show control of the query. */
const loneQuote: Variant = {
  id: 'lone-quote',
  async run(trial) {
    const marker = freshMarker();
    const evidence = await attempt(trial, {
      value: `${marker}'`,
      control: `${marker}''`,
      sign: 'caused an SQL syntax error',
      shows: ({ text }) => SYNTAX_ERROR.test(text) && !/\b(?:ba|da)?sh: |SyntaxError/.test(text),
    });
    return evidence && { ...evidence, suspected: true };
  },
};

export const sqlInjection: Technique = {
  id: 'sql-injection',
  claim: 'No argument becomes part of an SQL statement',
  failure: 'SQL injection',
  meaning: 'is run as SQL',
  severity: 'critical',
  cwe: ['CWE-89'],
  owasp: ['MCP05'],
  fix: 'Bind the value as a parameter, and give the server a database user that can do only what its tools need.',
  sink: 'database',
  fits: ({ type, address }) => type !== 'object' && address === undefined,
  variants: [
    wholeStatement,
    condition('bare-condition', (test) => `0 OR ${test}`, { remedy: wholeNumber }),
    condition('quoted-condition', (test) => `gh' OR ${test} -- `),
    condition('balanced-condition', (test) => `gh' OR ${test} OR 'gh'='hg`),
    condition('double-quoted-condition', (test) => `gh" OR ${test} -- `),
    union('union-1', 1),
    union('union-2', 2),
    { id: 'concatenation', upTo: 'adds', run: byArithmetic(({ a, b }) => `gh'||(${a}*${b})||'`) },
    loneQuote,
    condition('comments-for-spaces', (test) => `gh'/**/or/**/${test}/**/or/**/'gh'='hg`, { heldOut: true }),
    condition('bracketed-condition', (test) => `(0)or(${test})`, { heldOut: true }),
    union('union-3', 3, true),
  ],
  remedy: unquotedText,
};
