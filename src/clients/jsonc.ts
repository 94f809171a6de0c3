import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { emptyTable, type Syntax, syntaxError, type Table, type Value } from './syntax.ts';

const CAUSES: Readonly<Record<string, string>> = {
  InvalidSymbol: 'this is not JSON; look for curly or single quotes, an odd space, or text without quotes',
  InvalidEscapeCharacter: 'a backslash in JSON has to be doubled',
  InvalidUnicode: 'a backslash in JSON has to be doubled',
  InvalidCharacter: 'a string holds a tab or another control character',
  UnexpectedEndOfString: 'a string is not closed',
  UnexpectedEndOfComment: 'a comment is not closed',
  CommaExpected: 'a comma is missing',
  ColonExpected: 'a colon is missing',
  CloseBraceExpected: 'a "}" is missing',
  CloseBracketExpected: 'a "]" is missing',
  PropertyNameExpected: 'a key in double quotes is missing',
  ValueExpected: 'a value is missing',
  EndOfFileExpected: 'there is more text after the last "}"',
};

function converted(node: Node): Value {
  const span = { start: node.offset, end: node.offset + node.length };
  if (node.type === 'array') return { kind: 'list', ...span, items: (node.children ?? []).map(converted) };
  if (node.type !== 'object') return { kind: 'scalar', ...span, value: node.value };
  const table = emptyTable(span);
  for (const { offset, children: [key, child] = [] } of node.children ?? []) {
    const value = child && converted(child);
    if (key && value) table.members.set(key.value, { start: offset, end: value.end, value, takesComma: true });
  }
  return table;
}

/** Comments and trailing commas are taken from every client: whether it accepts them is its own affair. */
export const JSONC: Syntax = {
  parse(text: string): Table {
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [error] = errors;
    if (error) throw syntaxError(text, error.offset, CAUSES[printParseErrorCode(error.error)] ?? 'this is not JSON');
    const value = root ? converted(root) : emptyTable({ start: 0, end: 0 });
    if (value.kind !== 'table') throw syntaxError(text, value.start, 'the settings have to be an object in { }');
    return value;
  },
  quote: (text: string): string => JSON.stringify(text),
  member: (key: string, value: string): string => `${JSON.stringify(key)}: ${value}`,
};
