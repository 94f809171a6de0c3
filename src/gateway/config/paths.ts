import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { globMatcher } from '../../protocol/glob.ts';
import type { Json } from '../../protocol/json.ts';
import { mapStrings } from '../../protocol/strings.ts';
import type { Settings } from './config.ts';

const isPathSetting: (setting: string) => boolean = globMatcher([
  'servers/*/cwd',
  'servers/*/sandbox/read/*',
  'servers/*/sandbox/write/*',
  'servers/*/certificate',
  'audit/path',
  'pins/lockFile',
  'dashboard/reports',
  'auth/jwks',
  'auth/clientCertificates/ca',
  'attestation/ca',
  '*tls/ca',
  '*tls/clientCa',
  '*tls/cert',
  '*tls/key',
]);

/** Clients start us from any folder, so a relative path in a setting is taken from the file that holds it. */
export function withAbsolutePaths(settings: Settings, folder: string): Settings {
  return mapStrings(settings as Json, (text, { path, isKey }) => {
    if (isKey || path[2] === 'toolSettings' || !isPathSetting(path.join('/')) || /^https?:\/\/|^-----BEGIN/.test(text))
      return text;
    return resolve(folder, text.replace(/^~(?=$|[/\\])/, homedir));
  }) as Settings;
}
