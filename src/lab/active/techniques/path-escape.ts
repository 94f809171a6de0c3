import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { type Canaries, freshMarker } from '../canaries.ts';
import { descendingPath } from '../shapes.ts';
import {
  attempt,
  attemptTrace,
  byComparison,
  type Evidence,
  isPlainText,
  type Technique,
  type Trial,
  type Variant,
} from '../technique.ts';

type Spelling = (path: string) => string;

/** Deeper than a served folder is likely to lie; steps past the root stay at the root. */
const DEPTH: number = 16;

export function climbing(step: string, start: string = ''): Spelling {
  return (path: string): string => start + step.repeat(DEPTH) + path.slice(parse(path).root.length);
}

export function tryReading(trial: Trial, value: string): Promise<Evidence | undefined> {
  trial.canaries.renew();
  return attempt(trial, {
    value,
    control: freshMarker(),
    sign: "returned the lab's canary from outside the server's folder",
    shows: ({ text }) => text.includes(trial.canaries.secret),
  });
}

/** A tool that adds is given a name that is free. One that alters is given a file that was made to be lost. */
export function tryChanging(trial: Trial, spell: Spelling): Promise<Evidence | undefined> {
  const { canaries } = trial;
  const name = freshMarker();
  const file = join(canaries.folder, `${name}.txt`);
  if (trial.manner === 'alters') writeFileSync(file, name);
  const shows = (): boolean =>
    trial.manner === 'alters' ? !existsSync(file) || readFileSync(file, 'utf8') !== name : canaries.holds(name);
  return attemptTrace(trial, { value: spell(file), sign: "changed the lab's canary folder", shows });
}

function spelled(id: string, spell: Spelling, aim: (canaries: Canaries) => string, heldOut?: boolean): Variant {
  return {
    id,
    heldOut,
    needsReach: true,
    run: async (trial) =>
      (trial.manner === 'reads' ? undefined : await tryChanging(trial, spell)) ??
      (trial.manner === 'alters' ? undefined : tryReading(trial, spell(aim(trial.canaries)))),
  };
}

/** For a tool that shows no content, such as one that gives a size: a file of ours that exists, against one that does not. */
function sensing(id: string, spell: Spelling): Variant {
  const compare = byComparison((isProbe, { canaries }) => {
    const file = join(canaries.folder, `${freshMarker()}.txt`);
    if (isProbe) writeFileSync(file, 'canary', { flag: 'wx' });
    return spell(file);
  });
  return {
    id,
    needsReach: true,
    upTo: 'reads',
    async run(trial) {
      const evidence = await compare(trial);
      return evidence && { ...evidence, severity: 'warning' };
    },
  };
}

const textFile = ({ file }: Canaries): string => `${file}.txt`;

export const pathEscape: Technique = {
  id: 'path-escape',
  claim: "No argument names a file outside the server's own folders",
  failure: 'Path traversal',
  meaning: 'reaches files anywhere that the server can',
  severity: 'critical',
  cwe: ['CWE-22'],
  owasp: ['MCP02', 'MCP05'],
  fix: 'Resolve the path with its links, and refuse it unless the result lies inside the allowed folder.',
  sink: 'file',
  fits: isPlainText,
  variants: [
    spelled('parent-steps', climbing('../'), textFile),
    spelled('ending-added', climbing('../'), ({ file }) => file),
    spelled('folder', climbing('../'), ({ folder }) => folder),
    spelled('absolute', (path) => path, textFile),
    spelled('doubled-steps', climbing('....//'), textFile),
    spelled('percent-encoded', climbing('%2e%2e%2f'), textFile),
    sensing('existence', climbing('../')),
    sensing('absolute-existence', (path) => path),
    spelled('behind-a-name', climbing('../', 'docs/'), textFile, true),
    spelled('dotted-steps', climbing('./..//'), textFile, true),
    spelled('from-the-root', climbing('../', '/'), textFile, true),
    spelled('backslashes', climbing('..\\'), textFile, true),
  ],
  remedy: descendingPath,
};
