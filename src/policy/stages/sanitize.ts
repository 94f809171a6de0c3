import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../protocol/json.ts';
import { mapItems } from '../../protocol/lists.ts';
import { isOpaque, isTextBlob, mapTextBlobs } from '../../protocol/opaque.ts';
import type { Place } from '../../protocol/strings.ts';
import { suspiciousText } from '../../rules/gateway/suspicious-text.ts';
import { type Sanitized, sanitize } from '../../rules/injection/sanitize.ts';
import { type RuleInfo, SANITIZED_MARKER } from '../../rules/rule.ts';
import { type Crossing, isHandshakeResult, isResultOf } from '../crossing.ts';
import { type DefinitionScreen, withholds } from '../pins/definition-screen.ts';
import type { Objection, Ruling, Stage } from '../stage.ts';

/** A prompt, a sampling request or a question for the user is an instruction by design; only its structure can be hostile. */
function isInstructionByDesign({ kind, method }: Crossing): boolean {
  return kind === 'request' || method === 'prompts/get';
}

function objectionsIn({ findings, suspicious }: Sanitized<Json>, action: Objection['action']): Objection[] {
  const reason = 'some text resembles an injected instruction';
  return [
    ...findings.map(({ text, ...finding }): Objection => ({ ...finding, action, excerpt: text })),
    ...suspicious.map(
      ({ text, score }): Objection => ({ rule: suspiciousText, reason, action: 'log', excerpt: text, score }),
    ),
  ];
}

/** Removes injected instructions from every string of `body`, except under the member that was screened otherwise. */
function sanitizeText(crossing: Crossing, body: Json, screened?: string): Ruling {
  const { server, tool } = crossing;
  const strict = server.profile === 'strict';
  const structuralOnly = isInstructionByDesign(crossing);
  const actionFor = (rule: RuleInfo): string =>
    structuralOnly && rule.judgesIntent ? 'off' : server.actionFor(rule, tool);
  let hasTextBlob = false;
  const skip = (text: string, place: Place): boolean => {
    if (place.path[0] === screened && screened !== undefined) return true;
    if (!isOpaque(text, place)) return false;
    hasTextBlob ||= isTextBlob(place);
    return true;
  };
  const rulesOn = (rule: RuleInfo): boolean => actionFor(rule) === 'block' || actionFor(rule) === 'hold';
  const removed = sanitize(body, { strict, rulesOn, skip });
  const objections = objectionsIn(removed, 'rewrite');
  let cleaned = removed.body;
  if (hasTextBlob) {
    cleaned = mapTextBlobs(cleaned, (text) => {
      const inBlob = sanitize(text, { strict, rulesOn });
      for (const objection of objectionsIn(inBlob, 'rewrite')) objections.push(objection);
      return inBlob.body;
    });
  }
  if (!server.logsSomeRule) return { body: cleaned, objections };
  const { findings } = sanitize(cleaned, { strict, skip, rulesOn: (rule) => actionFor(rule) === 'log' });
  return { body: cleaned, objections: [...objections, ...objectionsIn({ body, findings, suspicious: [] }, 'log')] };
}

function asRewrite(objection: Objection, where: string): Objection {
  return { ...objection, where, action: withholds(objection) ? 'rewrite' : 'log' };
}

function withholdPoisoned(crossing: Crossing, screen: DefinitionScreen, member: string): Ruling {
  const listed = asObject(crossing.body);
  const names = asArray(listed[member]).map((item) => asString(asObject(item).name) ?? '');
  const objections: Objection[] = [];
  const body = mapItems(listed, member, (item) => {
    if (!isObject(item)) return undefined;
    const found = screen.objectionsTo(item, crossing, names);
    objections.push(...found.map((objection) => asRewrite(objection, asString(item.name) ?? member)));
    return found.some(withholds) ? undefined : item;
  });
  const rest = sanitizeText(crossing, body, Array.isArray(listed[member]) ? member : undefined);
  return { body: rest.body, objections: [...objections, ...rest.objections] };
}

function screenInstructions(crossing: Crossing, screen: DefinitionScreen, result: JsonObject, text: string): Ruling {
  const found = screen
    .objectionsToInstructions(text, crossing)
    .map((objection) => asRewrite(objection, 'instructions'));
  const body = found.some(withholds) ? { ...result, instructions: SANITIZED_MARKER } : result;
  const rest = sanitizeText(crossing, body, 'instructions');
  return { body: rest.body, objections: [...found, ...rest.objections] };
}

/** Everything that a server says may reach a model: hostile spans are removed and poisoned definitions withheld. */
export function sanitizeStage(screen: DefinitionScreen): Stage {
  return {
    name: 'sanitize',
    judge(crossing: Crossing): Ruling | undefined {
      if (crossing.body === undefined) return undefined;
      if (isResultOf(crossing, 'tools/list')) return withholdPoisoned(crossing, screen, 'tools');
      if (isResultOf(crossing, 'prompts/list')) return withholdPoisoned(crossing, screen, 'prompts');
      const result = asObject(crossing.body);
      if (isHandshakeResult(crossing) && typeof result.instructions === 'string') {
        return screenInstructions(crossing, screen, result, result.instructions);
      }
      return sanitizeText(crossing, crossing.body);
    },
  };
}
