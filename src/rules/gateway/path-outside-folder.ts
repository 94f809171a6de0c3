import type { RuleInfo } from '../rule.ts';

export const pathOutsideFolder: RuleInfo = {
  id: 'path-outside-folder',
  title: 'Path that leads out of its allowed folders',
  stage: 'schema',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation:
    'The tool has "paths" settings, and an argument leads elsewhere once its links are followed on the gateway\'s machine.',
  fix: 'Add the folder to "paths.within" under the tool in "toolSettings".',
  misses:
    'A link made between the check and its use, a hard link, and links that the server meets while it walks a folder. The sandbox stops the first and the last.',
  cwe: ['CWE-22', 'CWE-59'],
  owasp: ['MCP02'],
};
