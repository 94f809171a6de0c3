import { installFromCondaForge } from './conda-forge.ts';

/** The path of a Node with OpenSSL 3.5 (post-quantum TLS, the conformance suite): this one, or one from conda-forge. */
export async function newerNode() {
  if (Number(process.versions.node.split('.')[0]) >= 24) return process.execPath;
  const programs = await installFromCondaForge('node-24', ['nodejs=24']);
  return programs && `${programs}/node`;
}
