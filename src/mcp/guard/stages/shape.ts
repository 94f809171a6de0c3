import { compatibilityForm } from '../../../base/decoders.ts';
import { asObject, isArray, isObject, type Json } from '../../../base/json.ts';
import { type Crossing, isGreeting } from '../../../judge/crossing.ts';
import { type Ruling, rulingOn, type Stage } from '../../../judge/stage.ts';
import type { RuleInfo } from '../../../rules/rule.ts';
import { LIST_MEMBERS } from '../../protocol/lists.ts';

export const malformedMessage: RuleInfo = {
  id: 'malformed-message',
  actions: ['off', 'log', 'block'],
  title: 'Message in a shape that policy cannot judge',
  stage: 'namespace',
  severity: 'critical',
  action: { default: 'block', strict: 'block' },
  explanation:
    "A method is one of MCP's own in another spelling, or a name, arguments, a list or instructions have the wrong type. A lenient receiver would act on what the other rules never saw.",
  fix: 'Send the message as the MCP specification writes it.',
  misses: "A server's own methods that do the work of a standard one.",
  cwe: ['CWE-436', 'CWE-178'],
  owasp: ['MCP02'],
};

/** The methods that some stage picks out by name. */
const JUDGED_METHODS: ReadonlySet<string> = new Set([
  ...LIST_MEMBERS.keys(),
  'initialize',
  'server/discover',
  'tools/call',
  'prompts/get',
  'resources/read',
  'resources/subscribe',
  'subscriptions/listen',
  'completion/complete',
  'sampling/createMessage',
  'elicitation/create',
  'roots/list',
  'tasks/get',
  'tasks/result',
  'tasks/list',
  'tasks/cancel',
  'tasks/update',
  'notifications/message',
  'notifications/cancelled',
  'notifications/tools/list_changed',
]);

/** A name as the most lenient receiver might read it. Upper case comes first, since `ſ` and `ı` fold only that way. */
function folded(name: string): string {
  return compatibilityForm(name)
    .toUpperCase()
    .toLowerCase()
    .replace(/[\s\p{C}/]/gu, '');
}

const METHOD_BY_FOLDED: ReadonlyMap<string, string> = new Map([...JUDGED_METHODS].map((name) => [folded(name), name]));

/** Go writes an empty list as null, and PHP an empty object as `[]`. */
function isEmpty(value: Json | undefined): boolean {
  return value === undefined || value === null || (isArray(value) && value.length === 0);
}

function requestFault({ method, body }: Crossing): string | undefined {
  if (method === 'tools/call' || method === 'prompts/get') {
    const { name, arguments: args } = asObject(body);
    if (typeof name !== 'string') return '"name" must be a string';
    return isObject(args) || isEmpty(args) ? undefined : '"arguments" must be an object';
  }
  const meant = JUDGED_METHODS.has(method) ? undefined : METHOD_BY_FOLDED.get(folded(method));
  return meant && `the method must be written "${meant}"`;
}

function resultFault(crossing: Crossing): string | undefined {
  const list = LIST_MEMBERS.get(crossing.method);
  const member = list ?? (isGreeting(crossing) ? 'instructions' : undefined);
  if (member === undefined || isEmpty(crossing.body)) return undefined;
  if (!isObject(crossing.body)) return 'the result must be an object';
  if (Object.keys(crossing.body).some((key) => key !== member && folded(key) === folded(member)))
    return `"${member}" must be written exactly so`;
  const value = crossing.body[member];
  if (isEmpty(value) || (list ? isArray(value) : typeof value === 'string')) return undefined;
  return `"${member}" must be ${list ? 'an array' : 'a string'}`;
}

/** Why the stages would pass this message by without having understood it. */
function shapeFault(crossing: Crossing): string | undefined {
  if (crossing.kind === 'error') return undefined;
  return crossing.kind === 'result' ? resultFault(crossing) : requestFault(crossing);
}

export const shapeStage: Stage = {
  name: 'namespace',
  judge(crossing: Crossing): Ruling | undefined {
    const reason = shapeFault(crossing);
    return reason === undefined ? undefined : rulingOn(crossing, [{ rule: malformedMessage, reason }]);
  },
};
