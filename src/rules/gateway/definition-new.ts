import type { RuleInfo } from '../rule.ts';

export const definitionNew: RuleInfo = {
  id: 'definition-new',
  title: 'New tool on a known server',
  stage: 'pin',
  severity: 'info',
  action: { default: 'log', strict: 'hold' },
  explanation: 'A server that was pinned earlier offers a tool that it did not offer then.',
  fix: 'Run "gatehouse review" to read the tool and approve or deny it.',
  misses: 'Tools that were there on first use, which are trusted once they scan clean.',
  cwe: ['CWE-494'],
  owasp: ['MCP04'],
};
