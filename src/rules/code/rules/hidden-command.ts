import { type CodeRule, shell } from '../facts.ts';

export const hiddenCommand: CodeRule = {
  id: 'hidden-command',
  title: 'Command hidden in shell syntax',
  stage: 'ast',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation:
    'A full parse of the script shows a command that the argument patterns refuse, in a place where their quick reading missed it.',
  fix: "Remove the command. Switching off the pattern's own rule also allows it here.",
  misses: 'Commands put together at run time.',
  cwe: ['CWE-78'],
  owasp: ['MCP05'],
  detect: ({ hidden }) => hidden.map((reason) => ({ reason })),
  examples: {
    hostile: [shell('((n = 1 << 2))\nrm -rf /')],
    innocent: [shell('for f in *.log; do rm -f "$f"; done'), shell("cat > notes.md <<'EOF'\nrm -rf /\nEOF")],
  },
};
