import { type AST, ParseError, parseTOML } from 'toml-eslint-parser';
import type { Span } from '../rules/rule.ts';
import { emptyTable, type Syntax, syntaxError, type Table, type Value } from './syntax.ts';

function spanOf({ range: [start, end] }: AST.TOMLNode): Span {
  return { start, end };
}

function tableAt(root: Table, path: readonly (string | number)[], at: Span): Table {
  return path.map(String).reduce((parent, key): Table => {
    const known = parent.members.get(key)?.value;
    if (known?.kind === 'table') return known;
    const value = emptyTable(at, true);
    parent.members.set(key, { ...at, value, takesComma: false });
    return value;
  }, root);
}

function addPair(table: Table, pair: AST.TOMLKeyValue, text: string): void {
  const names = pair.key.keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value));
  const span = spanOf(pair);
  tableAt(table, names.slice(0, -1), span).members.set(names.at(-1) ?? '', {
    ...span,
    value: converted(pair.value, text),
    keyPrefix: text.slice(span.start, pair.key.keys.at(-1)?.range[0]),
    takesComma: pair.parent.type === 'TOMLInlineTable',
  });
}

function converted(node: AST.TOMLContentNode, text: string): Value {
  const span = spanOf(node);
  if (node.type === 'TOMLArray')
    return { kind: 'list', ...span, items: node.elements.map((item) => converted(item, text)) };
  if (node.type === 'TOMLValue')
    return { kind: 'scalar', ...span, value: node.value instanceof Date ? text.slice(...node.range) : node.value };
  const table = emptyTable(span);
  for (const pair of node.body) addPair(table, pair, text);
  return table;
}

function treeOf(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: '1.1' });
  } catch (error) {
    if (error instanceof ParseError) throw syntaxError(text, error.index, `this is not TOML (${error.message})`);
    throw error;
  }
}

/** A JSON string is a TOML string too, once DEL is escaped. */
function quote(text: string): string {
  return JSON.stringify(text).replaceAll('\x7f', '\\u007f');
}

export const TOML: Syntax = {
  parse(text: string): Table {
    const root = emptyTable({ start: 0, end: text.length }, true);
    for (const node of treeOf(text).body[0].body) {
      const isPair = node.type === 'TOMLKeyValue';
      const table = isPair ? root : tableAt(root, node.resolvedKey, spanOf(node));
      for (const pair of isPair ? [node] : node.body) addPair(table, pair, text);
    }
    return root;
  },
  quote,
  member: (key: string, value: string): string => `${/^[\w-]+$/.test(key) ? key : quote(key)} = ${value}`,
};
