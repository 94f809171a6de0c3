import type { AnyNode, ObjectExpression } from 'acorn';
import type { Value } from './facts.ts';
import { UNKNOWN } from './names.ts';

function textOf(node: AnyNode | null): string | undefined {
  if (node?.type === 'Literal') return typeof node.value === 'string' ? node.value : undefined;
  return node?.type === 'TemplateLiteral' && node.expressions.length === 0
    ? (node.quasis[0]?.value.cooked ?? undefined)
    : undefined;
}

function optionOf(property: ObjectExpression['properties'][number]): Value {
  if (property.type !== 'Property' || property.computed) return UNKNOWN;
  const { key, value } = property;
  const keyword = key.type === 'Identifier' ? key.name : textOf(key);
  // Unlike Python's, this `shell` may name the program to run.
  const namesShell = keyword === 'shell' && !(value.type === 'Literal' && typeof value.value === 'boolean');
  return { keyword: namesShell ? 'executable' : keyword };
}

/**
 * The arguments of a `child_process` call in the form of a `subprocess` call's: the command, then each option by its
 * keyword. Only what is written in place counts, since a variable may have changed.
 */
export function processArguments([first, ...rest]: readonly AnyNode[]): readonly Value[] {
  const text = textOf(first ?? null);
  const list = rest[0]?.type === 'ArrayExpression' ? rest[0].elements : undefined;
  const words = [text, ...(list ?? []).map(textOf)];
  if (!words.every((word) => word !== undefined)) return [UNKNOWN];
  const options = rest.slice(list ? 1 : 0).flatMap((node) => {
    if (node.type === 'ObjectExpression') return node.properties.map(optionOf);
    return node.type === 'ArrowFunctionExpression' || node.type === 'FunctionExpression' ? [] : [UNKNOWN];
  });
  return [list ? { words } : { text }, ...options];
}
