import { type Pattern, parse } from 'acorn';

/** Constants and classes start with a capital, and nothing assigns to them. */
function namesConstants(pattern: Pattern | null): boolean {
  if (pattern?.type === 'ArrayPattern') return pattern.elements.every(namesConstants);
  return pattern?.type === 'Identifier' && /^[A-Z]/.test(pattern.name);
}

/**
 * esbuild turns each top-level `const` into `var`, which V8 must load and check on every use where it would have folded
 * the constant in. That slows the scanner's inner loops by a tenth or more, so the keyword is put back.
 */
export function restoreConstants(bundle: string): string {
  const { body } = parse(bundle, { ecmaVersion: 'latest', sourceType: 'module' });
  const starts = body.flatMap((node) =>
    node.type === 'VariableDeclaration' &&
    node.kind === 'var' &&
    node.declarations.every(({ id, init }) => init && namesConstants(id))
      ? [node.start]
      : [],
  );
  return starts.reduceRight((text, start) => `${text.slice(0, start)}const${text.slice(start + 'var'.length)}`, bundle);
}
