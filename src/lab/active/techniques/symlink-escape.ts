import { basename } from 'node:path';
import { untestable } from '../../not-run.ts';
import { ENDINGS } from '../canaries.ts';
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

function folderLink({ canaries }: Trial): string {
  return basename(canaries.link(canaries.folder));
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
  fits: (slot, served) => isPlainText(slot) && (served !== undefined || slot.sinks.includes('file')),
  variants: [
    linked('file-link', ({ canaries }, file) => basename(canaries.link(file, '.txt'))),
    linked('absolute-link', ({ canaries }, file) => canaries.link(file, '.txt')),
    {
      ...linked('ending-added', ({ canaries }, file) => basename(canaries.linkUnderEachEnding(file))),
      remedy: { endings: ENDINGS },
    },
    linked('folder-link', (trial, file) => `${folderLink(trial)}/${basename(file)}`, true),
    linked('folder-link-and-ending', (trial, file) => `${folderLink(trial)}/${basename(file, '.txt')}`, true),
  ],
  // A link's name looks like any other, so no pattern can tell; the gateway has to follow it.
  remedy: { endings: [] },
};
