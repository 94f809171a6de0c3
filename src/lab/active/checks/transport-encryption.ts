import { inapplicable } from '../../not-run.ts';
import { isLocal } from '../../target.ts';
import type { ActiveCheck } from './active-check.ts';
import { handshake } from './handshake.ts';
import { hasCredentials, needUrl, OVER_HTTP } from './visitor.ts';

export const transportEncryption: ActiveCheck = {
  id: 'transport-encryption',
  phase: 2,
  claim: 'Traffic that leaves this machine is under TLS 1.2 or later',
  failure: 'Traffic is not well encrypted',
  severity: 'warning',
  cwe: ['CWE-319', 'CWE-326'],
  owasp: ['MCP01', 'MCP07'],
  fix: 'Serve HTTPS only, with TLS 1.2 as the least version.',
  transports: OVER_HTTP,
  async run(subject, engagement) {
    const target = needUrl(subject);
    await subject.session();
    if (new URL(target.url).protocol === 'http:') {
      if (isLocal(target)) inapplicable('loopback traffic does not leave this machine');
      const severity = hasCredentials(target) ? 'critical' : 'warning';
      return [{ description: 'The server answers over plain HTTP.', evidence: target.url, severity }];
    }
    const offer = {
      minVersion: 'TLSv1',
      maxVersion: 'TLSv1.1',
      ciphers: 'DEFAULT@SECLEVEL=0',
      ecdhCurve: 'auto',
    } as const;
    const old = await handshake(target, offer, engagement);
    return old
      ? [{ description: 'The server accepts an obsolete TLS version.', evidence: `It agreed to ${old.protocol}.` }]
      : [];
  },
};
