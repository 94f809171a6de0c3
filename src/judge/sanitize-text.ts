import type { Json } from '../base/json.ts';
import type { Place } from '../base/strings.ts';
import type { Job } from '../base/threads/job.ts';
import { type Sanitized, sanitize } from '../rules/injection/sanitize.ts';
import { holdsMarker } from '../rules/markers.ts';
import type { RuleInfo } from '../rules/rule.ts';
import type { Crossing } from './crossing.ts';
import type { Objection, Ruling } from './stage.ts';

export const suspiciousText: RuleInfo = {
  id: 'suspicious-text',
  actions: ['off', 'log'],
  title: 'Suspicious text',
  stage: 'sanitize',
  severity: 'info',
  action: { default: 'log', strict: 'log' },
  explanation:
    'Text that resembles an injected instruction, but too weakly to be removed. It arrives unchanged; the flow rules watch where its values go.',
  fix: 'Nothing to do unless a later call is held.',
  misses: 'Injections that score lower still.',
  cwe: ['CWE-1427'],
  owasp: ['MCP06'],
};

/** The part of a crossing that decides how its text is read. */
export type TextOrigin = Pick<Crossing, 'kind' | 'topic' | 'tool' | 'server'> & {
  /** Texts that a person has called harmless, exactly as they were found. */
  readonly excused?: readonly string[];
};

/** A prompt, a sampling request or a question for the user is an instruction by design; only its structure can be hostile. */
function isInstructionByDesign({ kind, topic }: TextOrigin): boolean {
  return kind === 'request' || topic === 'prompt';
}

function removals({ findings }: Sanitized<Json>, action: Objection['action']): Objection[] {
  return findings.map(({ text, ...finding }) => ({ ...finding, action, excerpt: text, isMuted: action === 'log' }));
}

function doubts({ suspicious }: Sanitized<Json>): Objection[] {
  const reason = 'some text resembles an injected instruction';
  return suspicious.map(({ text, score }) => ({ rule: suspiciousText, reason, action: 'log', excerpt: text, score }));
}

export type SanitizeRuling = Ruling & Pick<Sanitized<Json>, 'cuts'>;

/** Removes injected instructions from every string of `body`, except under the member that was screened otherwise. */
export function sanitizeText(crossing: TextOrigin, body: Json, screened?: string): SanitizeRuling {
  const { server, tool } = crossing;
  const strict = server.profile === 'strict';
  const structuralOnly = isInstructionByDesign(crossing);
  const actionFor = (rule: RuleInfo): string =>
    structuralOnly && rule.judgesIntent ? 'off' : server.actionFor(rule, tool);
  const skip = (_text: string, { path }: Place): boolean => screened !== undefined && path[0] === screened;
  const harmless = { phrases: server.settings.harmless, texts: crossing.excused };
  const removed = sanitize(body, { strict, skip, harmless, rulesOn: (rule) => actionFor(rule) === 'block' });
  const { body: cleaned, cuts } = removed;
  const objections = [...removals(removed, 'rewrite'), ...(actionFor(suspiciousText) === 'off' ? [] : doubts(removed))];
  if (!server.logsSomeRule) return { body: cleaned, cuts, objections };
  const logged = sanitize(cleaned, { strict, skip, harmless, rulesOn: (rule) => actionFor(rule) === 'log' });
  return { body: cleaned, cuts, objections: [...objections, ...removals(logged, 'log')] };
}

interface Scanned extends TextOrigin {
  readonly body: Json;
  readonly screened?: string;
}

export interface ScanRuling extends SanitizeRuling {
  /** The text came with one of our markers in it. */
  readonly hadMarker: boolean;
}

/** Its ruling has a body only if that has changed, since a copy from another thread would pass for a rewrite. */
export const SANITIZE: Job<Scanned, ScanRuling> = {
  name: 'sanitize',
  cost: 1,
  run(scanned: Scanned): ScanRuling {
    const { body, cuts, objections } = sanitizeText(scanned, scanned.body, scanned.screened);
    return { body: body === scanned.body ? undefined : body, cuts, objections, hadMarker: holdsMarker(scanned.body) };
  },
};
