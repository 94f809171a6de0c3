import { hash } from 'node:crypto';
import { type Awaitable, andThen } from '../../base/awaitable.ts';
import type { Json } from '../../base/json.ts';
import { forEachString, someString } from '../../base/strings.ts';
import { type Job, perform } from '../../base/threads/job.ts';
import type { Act } from '../../describe/act.ts';
import { disguisedAddress } from '../../rules/leaving/disguised-address.ts';
import { LEAVING_RULES } from '../../rules/leaving/index.ts';
import type { Detection, RuleInfo } from '../../rules/rule.ts';
import { type LinkedToken, mayLinkToken, unexplainedTokens } from '../../rules/secret/links.ts';
import type { Redactor } from '../../rules/secret/redactor.ts';
import { actOf, COST_OF_ACTS, type Crossing, loadOf } from '../crossing.ts';
import type { SecretOwners } from '../secret-owners.ts';
import { type Objection, type Ruling, rulingOn, type Stage } from '../stage.ts';
import type { FlowStage } from './flow.ts';

export const secretLeaving: RuleInfo = {
  id: 'secret-leaving',
  title: 'Secret on its way out',
  stage: 'regex',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation:
    "The message carries one of the gateway's own keys, or a credential that belongs to, or was seen from, another server.",
  fix: 'Give each server its own credential through its "env" or "headers".',
  misses: 'A secret that was split up, or encoded other than once in base64, hex or percent-encoding.',
  cwe: ['CWE-200'],
  owasp: ['MCP01'],
};

/** A presigned link names the key that signed it, and is handed out to be opened through any server. */
const SIGNER_OF_LINK: RegExp = /(?:X-Amz-Credential|AWSAccessKeyId)=A[KS]IA[A-Z\d]{16}\b/g;

const MAX_LINKS_REMEMBERED: number = 4096;

function keyOf(caller: string, { host, token }: LinkedToken): string {
  return hash('sha256', JSON.stringify([caller, host, token]), 'base64');
}

function isHeldSecret({ action, rule }: Objection): boolean {
  return action === 'hold' && rule.id !== disguisedAddress.id;
}

function refused(objection: Objection): Objection {
  return {
    ...objection,
    action: 'block',
    reason: `${objection.reason}, and an earlier result held planted instructions`,
  };
}

interface Carrier {
  readonly body: Json | undefined;
  readonly redactor: Redactor;
  readonly foreign: readonly string[];
}

/** The credentials in a body, or `foreign` as soon as it holds one of those spellings. */
export const FIND_CREDENTIALS: Job<Carrier, readonly string[] | 'foreign'> = {
  name: 'find credentials',
  cost: 1 / 2,
  run({ body, redactor, foreign }: Carrier): readonly string[] | 'foreign' {
    const holdsForeign = (text: string): boolean => {
      const unsigned = text.replace(SIGNER_OF_LINK, '');
      return foreign.some((spelling) => unsigned.includes(spelling));
    };
    const isKnown = foreign.length > 0 && someString(body, holdsForeign);
    return isKnown ? 'foreign' : redactor.redactJson(body, 'sure').findings.map(({ secret }) => secret);
  },
};

interface Sending {
  readonly act: Act;
  readonly server: string;
  readonly caller: string;
  readonly handedOut: ReadonlySet<string>;
}

export const INSPECT_SENDS: Job<Sending, Detection[]> = {
  name: 'inspect sends',
  cost: COST_OF_ACTS,
  sharesParts: true,
  run({ act, server, caller, handedOut }: Sending): Detection[] {
    const outgoing = {
      act,
      server,
      wasHandedOut: (linked: LinkedToken): boolean => handedOut.has(keyOf(caller, linked)),
    };
    const found: Detection[] = [];
    for (const rule of LEAVING_RULES) {
      const [hit] = rule.detect(outgoing);
      if (hit) found.push({ ...hit, rule });
    }
    return found;
  },
};

/** The tokens that a result hands out in links. */
export const FIND_LINKED_TOKENS: Job<Json | undefined, readonly LinkedToken[]> = {
  name: 'find linked tokens',
  cost: 1 / 8,
  run(body: Json | undefined): readonly LinkedToken[] {
    const found: LinkedToken[] = [];
    if (!someString(body, mayLinkToken)) return found;
    forEachString(body, (text) => {
      for (const linked of unexplainedTokens(text)) found.push(linked);
    });
    return found.slice(-MAX_LINKS_REMEMBERED);
  },
};

/** Stops a secret leaving in anything that a client sends: arguments, and answers to a server's asks. */
export function secretLeavingStage(redactor: Redactor, owners: SecretOwners): Stage {
  return {
    name: 'regex',
    judges: 'client',
    judge(crossing: Crossing): Awaitable<Ruling | undefined> {
      const { body, server } = crossing;
      const carrier = { body, redactor, foreign: owners.foreignTo(server.name) };
      const leaving = andThen(
        perform(FIND_CREDENTIALS, carrier, loadOf(crossing, body)),
        (found) => found === 'foreign' || owners.seenElsewhere(found, server.name),
      );
      return andThen(leaving, (leaks) => {
        const reason = 'it carries a secret that belongs to the gateway or to another server';
        return leaks ? rulingOn(crossing, [{ rule: secretLeaving, reason }]) : undefined;
      });
    },
  };
}

/**
 * Holds a call that would send a credential, or a file of them, to a stranger. After a sure injection such a call is
 * far more likely the injection's work than the user's, so nobody is asked.
 */
export function leavingStage(flow: Pick<FlowStage, 'afterSureInjection'>): Stage {
  /** Forgetting one costs only a question, so they are kept in memory. */
  const handedOut = new Set<string>();

  function rulingWith(crossing: Crossing, found: readonly Detection[]): Awaitable<Ruling | undefined> {
    const ruling = rulingOn(crossing, found);
    if (!ruling?.objections.some(isHeldSecret)) return ruling;
    const refusal = { objections: ruling.objections.map((each) => (isHeldSecret(each) ? refused(each) : each)) };
    return andThen(flow.afterSureInjection(crossing), (isAfter) => (isAfter ? refusal : ruling));
  }

  return {
    name: 'regex',
    judges: 'client',
    judge(crossing: Crossing): Awaitable<Ruling | undefined> {
      const { topic, server, principal, arguments: args } = crossing;
      if (topic !== 'tool' && topic !== 'resource') return undefined;
      const found = andThen(actOf(crossing), (act) =>
        perform(INSPECT_SENDS, { act, server: server.name, caller: principal.id, handedOut }, loadOf(crossing, args)),
      );
      return andThen(found, (detections) => rulingWith(crossing, detections));
    },
    passed(crossing: Crossing): Awaitable<void> {
      const { kind, body, principal } = crossing;
      if (kind !== 'result') return;
      return andThen(perform(FIND_LINKED_TOKENS, body, loadOf(crossing, body)), (found) => {
        if (handedOut.size + found.length > MAX_LINKS_REMEMBERED) handedOut.clear();
        for (const linked of found) handedOut.add(keyOf(principal.id, linked));
      });
    },
  };
}
