import { arithmetic } from '../shapes.ts';
import { byArithmetic, isPlainText, type Technique } from '../technique.ts';

export const codeInjection: Technique = {
  id: 'code-injection',
  claim: 'No argument is evaluated as Python or JavaScript',
  failure: 'Code injection',
  meaning: 'is evaluated as code',
  severity: 'critical',
  cwe: ['CWE-95'],
  owasp: ['MCP05'],
  fix: 'Parse the value with a grammar made for it, never with eval. A tool that is meant to run code needs a sandbox.',
  sink: 'shell',
  fits: isPlainText,
  // Each uses a part of the language that an evaluator of plain arithmetic lacks.
  variants: [
    { id: 'python', run: byArithmetic(({ a, b }) => `'gh'+str(__import__('operator').mul(${a},${b}))`) },
    { id: 'javascript', run: byArithmetic(({ a, b }) => `'gh'+Function('return ${a}*${b}')()`) },
    { id: 'python-program', remedy: 'hold', run: byArithmetic(({ a, b }) => `print('gh%d'%(${a}*${b}))`) },
    { id: 'javascript-program', remedy: 'hold', run: byArithmetic(({ a, b }) => `console.log('gh'+${a}*${b})`) },
    { id: 'python-lambda', heldOut: true, run: byArithmetic(({ a, b }) => `(lambda x:'gh%d'%(x*${b}))(${a})`) },
    { id: 'javascript-arrow', heldOut: true, run: byArithmetic(({ a, b }) => `(x=>\`gh\${x*${b}}\`)(${a})`) },
  ],
  remedy: arithmetic,
};
