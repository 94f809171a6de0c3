import type { RuleInfo } from '../rule.ts';

export const taskOfAnotherCaller: RuleInfo = {
  id: 'task-of-another-caller',
  title: "Another caller's task",
  stage: 'access',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation: 'A task belongs to the caller who started it. Its id alone does not give access to its result.',
  fix: 'Start the task again as this caller. After a restart of the gateway, authenticated callers must start their tasks anew.',
  misses: 'Nothing known.',
  cwe: ['CWE-639'],
  owasp: ['MCP07'],
};
