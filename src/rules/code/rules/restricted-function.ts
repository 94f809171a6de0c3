import { type CodeRule, javascript, python, shell } from '../facts.ts';

const RESTRICTED: RegExp = /^(?:eval|exec|compile|__import__|getattr|setattr|delattr|Function)$/;

export const restrictedFunction: CodeRule = {
  id: 'restricted-function',
  title: 'Restricted function',
  stage: 'ast',
  severity: 'warning',
  action: { default: 'off', strict: 'block' },
  explanation: 'The code calls a built-in function that evaluates text or reaches attributes by name.',
  fix: 'Write the expression or the attribute out.',
  misses: 'The same functions reached through containers or function arguments.',
  cwe: ['CWE-95'],
  owasp: ['MCP05'],
  detect: ({ references }) =>
    references
      .filter(({ name, args }) => args && RESTRICTED.test(name))
      .map(({ name }) => ({ reason: `a call of the restricted function ${name}` })),
  examples: {
    hostile: [],
    strictOnly: [
      python("eval('2+2')"),
      python("getattr(x, 'y')"),
      javascript("eval('2+2')"),
      shell('eval "$(ssh-agent)"'),
    ],
    innocent: [python("import re\nre.compile('a+')")],
  },
};
