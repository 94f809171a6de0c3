import { join } from 'node:path';
import { build } from 'esbuild';
import { projectRoot } from './command.ts';

/** Bundles a script, given by its path in the project, into one file that any Node can run. */
export async function bundleFixture(path, folder) {
  const outfile = join(folder, 'fixture.mjs');
  await build({ entryPoints: [join(projectRoot, path)], outfile, bundle: true, platform: 'node', format: 'esm' });
  return outfile;
}
