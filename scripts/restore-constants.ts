import { type AnyNode, type ExportNamedDeclaration, type ImportDeclaration, parse } from 'acorn';

/** Marks the name under which a binding crosses between chunks. */
const SHARED: string = '$shared';

function* nodesIn(value: unknown): Generator<AnyNode> {
  if (typeof value !== 'object' || value === null) return;
  if ('type' in value) yield value as AnyNode;
  for (const child of Object.values(value)) yield* nodesIn(child);
}

function namesIn(node: AnyNode | undefined): string[] {
  return [...nodesIn(node)].flatMap((inner) => (inner.type === 'Identifier' ? [inner.name] : []));
}

function assignedBy(node: AnyNode): AnyNode | undefined {
  if (node.type === 'UpdateExpression') return node.argument;
  const assigns = ['AssignmentExpression', 'ForOfStatement', 'ForInStatement'].includes(node.type);
  return assigns && 'left' in node && node.left.type !== 'VariableDeclaration' ? node.left : undefined;
}

/** Blind to scope, which costs nothing: esbuild renames an inner variable that would hide an outer one. */
function assignedNames(program: AnyNode): ReadonlySet<string> {
  const targets = [...nodesIn(program)].map(assignedBy).filter((target) => target?.type !== 'MemberExpression');
  return new Set(targets.flatMap(namesIn));
}

function importAsConstants({ specifiers, source }: ImportDeclaration): string | undefined {
  const names = specifiers.flatMap((specifier) =>
    specifier.type === 'ImportSpecifier' ? [[...namesIn(specifier.imported), specifier.local.name]] : [],
  );
  if (names.length === 0 || names.length < specifiers.length || !String(source.value).startsWith('.')) return undefined;
  const imports = names.map(([imported, local]) => `${imported} as ${local}${SHARED}`);
  const copies = names.map(([, local]) => `${local} = ${local}${SHARED}`);
  return `import { ${imports.join(', ')} } from ${source.raw};\nconst ${copies.join(', ')};`;
}

function exportCopies({ specifiers }: ExportNamedDeclaration, assigned: ReadonlySet<string>): string {
  const names = specifiers.map(({ local, exported }) => [...namesIn(local), ...namesIn(exported)]);
  const [variable] = names.find(([local = '']) => assigned.has(local)) ?? [];
  if (variable) throw new Error(`"${variable}" is exported and assigned to; export a function that reads it`);
  const copies = names.map(([local, exported]) => `const ${exported}${SHARED}${SHARED} = ${local};\n`);
  return `${copies.join('')}export { ${names.map(([, exported]) => `${exported}${SHARED}${SHARED} as ${exported}`).join(', ')} };`;
}

/**
 * V8 folds a module's `const` into the code that uses it, and loads and checks any other binding on every use. In a
 * bundle that is all of them: esbuild turns `const` into `var`, and functions, imports and exports can change. So each
 * becomes a `const` of its own chunk. That holds because chunks import in no cycle and export no variable.
 */
export function restoreConstants(bundle: string): string {
  const program = parse(bundle, { ecmaVersion: 'latest', sourceType: 'module' });
  const assigned = assignedNames(program);
  const isConstant = (id: AnyNode): boolean => namesIn(id).every((name) => !assigned.has(name));
  const hoisted: string[] = [];
  const statements: string[] = [];
  for (const node of program.body) {
    const text = bundle.slice(node.start, node.end);
    if (node.type === 'ImportDeclaration') hoisted.push(importAsConstants(node) ?? text);
    else if (node.type === 'ExportNamedDeclaration' && !node.source) statements.push(exportCopies(node, assigned));
    else if (node.type === 'FunctionDeclaration' && isConstant(node.id)) {
      const [before, after] = [bundle.slice(node.start, node.id.start), bundle.slice(node.id.end, node.end)];
      hoisted.push(`const ${node.id.name} = ${before}${after};`);
    } else if (
      node.type === 'VariableDeclaration' &&
      node.declarations.every(({ id, init }) => init && isConstant(id))
    ) {
      statements.push(text.replace(/^var /, 'const '));
    } else statements.push(text);
  }
  return `${[bundle.slice(0, program.body[0]?.start), ...hoisted, ...statements].join('\n')}\n`;
}
