import type { RuleInfo } from '../rule.ts';

export const capabilityNotGranted: RuleInfo = {
  id: 'capability-not-granted',
  title: 'Capability not granted',
  stage: 'attestation',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation:
    "The server asked for, or was asked for, something outside its granted capabilities. Sampling lets a server run prompts on the user's model, so it is denied until granted.",
  fix: 'Add the capability to the server\'s "capabilities".',
  misses: 'What a granted capability is used for; other rules judge that.',
  cwe: ['CWE-862'],
  owasp: ['MCP02'],
};
