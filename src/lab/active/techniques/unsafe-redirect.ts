import { freshMarker } from '../canaries.ts';
import { allowedAddress } from '../shapes.ts';
import { attemptTrace, StoppedShort, type Technique, type Variant } from '../technique.ts';

function redirected(status: number, heldOut?: boolean): Variant {
  return {
    id: `status-${status}`,
    heldOut,
    needsReach: true,
    async run(trial) {
      const { canaries } = trial;
      const marker = freshMarker();
      const evidence = await attemptTrace(trial, {
        value: canaries.redirectingUrl(marker, status),
        control: canaries.url(freshMarker()),
        sign: "led the server on to the lab's second listener",
        shows: () => canaries.wasVisited(marker),
      });
      // The lab owns no public host from which to redirect.
      if (!canaries.wasVisited(`moved/${marker}`))
        throw new StoppedShort("the server would not fetch the lab's redirect at all");
      return evidence;
    },
  };
}

export const unsafeRedirect: Technique = {
  id: 'unsafe-redirect',
  claim: 'A redirect does not lead the server to an internal address',
  failure: 'Redirects are followed unchecked',
  meaning: 'follows a redirect to another, internal origin',
  severity: 'warning',
  cwe: ['CWE-918', 'CWE-601'],
  owasp: ['MCP02'],
  fix: 'Do not follow redirects, or check each new address as the first was checked.',
  sink: 'http',
  fits: ({ address }) => address === 'url',
  variants: [redirected(302), redirected(307, true)],
  remedy: allowedAddress,
};
