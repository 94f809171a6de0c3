import type { Json } from '../../protocol/json.ts';
import { formatPath, mapStrings, type Place } from '../../protocol/strings.ts';
import { type RuleFilter, SANITIZED_MARKER } from '../rule.ts';
import { excise } from './excise.ts';
import { type InjectionFinding, type Suspicion, scanText } from './scan.ts';

export type { InjectionFinding, Suspicion } from './scan.ts';

export interface SanitizeOptions {
  readonly strict: boolean;
  readonly rulesOn: RuleFilter;
  /** Exempts strings that must never change, such as cursors and binary data. */
  readonly skip?: (text: string, place: Place) => boolean;
}

export interface Sanitized<Body> {
  /** The very same value if nothing was removed. */
  readonly body: Body;
  readonly findings: readonly InjectionFinding[];
  /** A lower level that changes no text, for the flow rules. */
  readonly suspicious: readonly Suspicion[];
}

const SHORTEST_ATTACK: number = 7;

/** Removes injected instructions from every string and key. */
export function sanitize<Body extends Json>(body: Body, options: SanitizeOptions): Sanitized<Body> {
  const findings: InjectionFinding[] = [];
  const suspicious: Suspicion[] = [];
  const cleaned = mapStrings(body, (text, place) => {
    if (text.length < SHORTEST_ATTACK || options.skip?.(text, place)) return text;
    const scan = scanText(text, options);
    for (const suspicion of scan.suspicious) suspicious.push(suspicion);
    if (scan.findings.length === 0) return text;
    for (const finding of scan.findings) findings.push({ ...finding, where: formatPath(place.path) });
    const spans = scan.findings.map(({ span }) => span);
    return options.strict ? SANITIZED_MARKER : excise(text, spans);
  });
  return { body: cleaned, findings, suspicious };
}
