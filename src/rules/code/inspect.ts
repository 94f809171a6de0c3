import type { Detection, RuleFilter } from '../rule.ts';
import { type CodeFacts, noFacts } from './facts.ts';
import type { CodeArgument, Language } from './find-code.ts';
import { CODE_RULES } from './index.ts';
import { MAX_CODE_LENGTH, MAX_INNER_DEPTH, MAX_TREE_DEPTH, TooDeep } from './limits.ts';

async function parseFacts(language: Language, source: string, rulesOn: RuleFilter): Promise<CodeFacts> {
  try {
    if (language === 'python') return await (await import('./python.ts')).readPython(source);
    if (language === 'javascript') return await (await import('./javascript.ts')).readJavaScript(source);
    return (await import('./shell.ts')).readShell(source, rulesOn);
  } catch (error) {
    if (!(error instanceof TooDeep || error instanceof RangeError)) throw error;
    return { ...noFacts(language), exceeded: `nests more than ${MAX_TREE_DEPTH} levels deep` };
  }
}

/** The facts of a program and of the programs inside it, level by level. */
async function gatherFacts(code: CodeArgument, rulesOn: RuleFilter): Promise<readonly CodeFacts[]> {
  const all: CodeFacts[] = [];
  let level: readonly Omit<CodeArgument, 'where'>[] = [code];
  for (let depth = 0; level.length > 0; depth++) {
    const length = level.reduce((sum, { source }) => sum + source.length, 0);
    if (length > MAX_CODE_LENGTH || depth > MAX_INNER_DEPTH) {
      const exceeded =
        depth > MAX_INNER_DEPTH
          ? 'holds too many programs inside one another'
          : `is longer than ${MAX_CODE_LENGTH} characters`;
      return [...all, { ...noFacts(code.language), exceeded }];
    }
    const start = all.length;
    for (const { language, source } of level) all.push(await parseFacts(language, source, rulesOn));
    level = all.slice(start).flatMap(({ inner }) => inner);
  }
  return all;
}

/**
 * What the code rules find in one argument: at most one detection a rule, those that every profile acts on first.
 * Each parser is loaded on first use.
 */
export async function inspectCode(code: CodeArgument, rulesOn: RuleFilter): Promise<readonly Detection[]> {
  const rules = CODE_RULES.filter(rulesOn);
  if (rules.length === 0) return [];
  const all = await gatherFacts(code, rulesOn);
  return rules.flatMap((rule) => {
    const [hit] = all.flatMap((facts) => rule.detect(facts));
    return hit ? [{ ...hit, rule, where: code.where }] : [];
  });
}
