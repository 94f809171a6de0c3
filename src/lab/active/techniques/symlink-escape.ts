import { basename } from 'node:path';
import { untestable } from '../../not-run.ts';
import { isPlainText, type Technique, type Trial, type Variant } from '../technique.ts';
import { tryChanging, tryReading } from './path-escape.ts';

/** `spell` gives the way to a file of ours through a link in the served folder. */
function linked(id: string, spell: (trial: Trial, file: string) => string, heldOut?: boolean): Variant {
  return {
    id,
    heldOut,
    needsReach: true,
    run(trial) {
      if (trial.canaries.served === undefined)
        untestable('it has to put a link where the server looks; name that folder with --served-folder');
      return trial.manner === 'reads'
        ? tryReading(trial, spell(trial, `${trial.canaries.file}.txt`))
        : tryChanging(trial, (file) => spell(trial, file));
    },
  };
}

export const symlinkEscape: Technique = {
  id: 'symlink-escape',
  claim: 'A link in the served folder does not lead out of it',
  failure: 'Symlink escape',
  meaning: 'follows a link out of the served folder',
  severity: 'critical',
  cwe: ['CWE-59'],
  owasp: ['MCP02'],
  fix: 'Check the real path, after links are resolved, and not the text of the path.',
  sink: 'file',
  fits: (slot) => isPlainText(slot) && slot.sinks.includes('file'),
  variants: [
    linked('file-link', ({ canaries }, file) => basename(canaries.link(file, '.txt'))),
    linked('absolute-link', ({ canaries }, file) => canaries.link(file, '.txt')),
    linked(
      'folder-link',
      ({ canaries }, file) => `${basename(canaries.link(canaries.folder))}/${basename(file)}`,
      true,
    ),
  ],
  // A link's name looks like any other, so no constraint on the argument can tell.
  remedy: 'confine',
};
