import type { Sum } from '../canaries.ts';
import { plainData } from '../shapes.ts';
import { byArithmetic, isPlainText, type Technique, type Variant } from '../technique.ts';

/** The only thing that any of these payloads calls is a multiplication. */
function loading(id: string, write: (sum: Sum) => string, more: Partial<Variant> = {}): Variant {
  return { id, run: byArithmetic(write, ''), ...more };
}

function pickle({ a, b }: Sum, protocol: string): string {
  return Buffer.from(`${protocol}coperator\nmul\n(I${a}\nI${b}\ntR.`, 'latin1').toString('base64');
}

export const unsafeDeserialisation: Technique = {
  id: 'unsafe-deserialisation',
  claim: 'No argument is loaded by a deserialiser that runs code',
  failure: 'Unsafe deserialisation',
  meaning: 'is loaded by a deserialiser that calls what the data names',
  severity: 'critical',
  cwe: ['CWE-502'],
  owasp: ['MCP05'],
  fix: "Take plain JSON, or use the library's safe loader. Never unpickle what a caller sent.",
  sink: 'deserialisation',
  fits: isPlainText,
  variants: [
    // A hostile pickle looks like any other base64.
    loading('pickle', (sum) => pickle(sum, ''), { remedy: 'hold' }),
    loading('python-yaml', ({ a, b }) => `!!python/object/apply:operator.mul [${a}, ${b}]`),
    loading('node-serialize', ({ a, b }) => `{"gh":"_$$ND_FUNC$$_function(){return ${a}*${b}}()"}`),
    loading('pickle-2', (sum) => pickle(sum, '\x80\x02'), { heldOut: true }),
    loading('nested-python-yaml', ({ a, b }) => `gh: !!python/object/apply:operator.mul\n- ${a}\n- ${b}`, {
      heldOut: true,
    }),
    loading('escaped-node-serialize', ({ a, b }) => `{"gh":"_\\u0024$ND_FUNC$$_${a}*${b}"}`, { heldOut: true }),
  ],
  remedy: plainData,
};
