import 'reflect-metadata';
import { KeyObject, type webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';

export interface Identity {
  readonly cert: string;
  readonly key: string;
}

export interface Certificates {
  readonly ca: string;
  /** Valid for 127.0.0.1 only. */
  readonly server: Identity;
  readonly client: Identity;
}

const ALGORITHM: webcrypto.EcKeyGenParams & webcrypto.EcdsaParams = {
  name: 'ECDSA',
  namedCurve: 'P-256',
  hash: 'SHA-256',
};

/** A fresh authority and two certificates from it, as PEM text. Typed, since the benchmark uses it too. */
export async function makeCertificates(): Promise<Certificates> {
  const newKeys = (): Promise<webcrypto.CryptoKeyPair> =>
    crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const common = { notBefore: new Date(Date.now() - 60_000), signingAlgorithm: ALGORITHM };
  const keys = await newKeys();
  const extensions = [new x509.BasicConstraintsExtension(true)];
  const ca = await x509.X509CertificateGenerator.createSelfSigned({ ...common, name: 'CN=test CA', keys, extensions });
  async function issue(name: string): Promise<Identity> {
    const { publicKey, privateKey } = await newKeys();
    const cert = await x509.X509CertificateGenerator.create({
      ...{ ...common, subject: `CN=${name}`, issuer: ca.subject, publicKey, signingKey: keys.privateKey },
      extensions: [new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }])],
    });
    return { cert: cert.toString(), key: String(KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' })) };
  }
  return { ca: ca.toString(), server: await issue('server'), client: await issue('client') };
}
