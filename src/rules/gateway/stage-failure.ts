import type { RuleInfo } from '../rule.ts';

export const stageFailure: RuleInfo = {
  id: 'stage-failure',
  title: 'A stage could not decide',
  stage: 'attestation',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation:
    'A stage failed, or the state that it needs was out of reach. A message that could not be judged does not pass. The refusal names the stage; this rule cannot be switched off.',
  fix: 'The audit record holds the cause; mend it and try again.',
  misses: 'Nothing.',
  cwe: ['CWE-636'],
  owasp: [],
};
