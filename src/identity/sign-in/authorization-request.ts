import { calculatePKCECodeChallenge, generateRandomCodeVerifier } from 'oauth4webapi';

/** Makes `page` ask for a code, with PKCE, and returns the verifier that will redeem it. Empty values are left out. */
export async function askForCode(page: URL, parameters: Readonly<Record<string, string>>): Promise<string> {
  const verifier = generateRandomCodeVerifier();
  const query = {
    ...parameters,
    response_type: 'code',
    code_challenge: await calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  };
  for (const [name, value] of Object.entries(query)) if (value) page.searchParams.set(name, value);
  return verifier;
}
