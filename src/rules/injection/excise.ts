import { SANITIZED_MARKER, type Span } from '../rule.ts';
import { type Field, fieldIndexAt, findFields } from './text/fields.ts';

/** In order, with those that overlap or have only white space between them joined. */
function merged(text: string, spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted((one, other) => one.start - other.start)) {
    const last = joined.at(-1);
    if (!last || (span.start > last.end && /[^ \t]/.test(text.slice(last.end, span.start)))) joined.push(span);
    else joined[joined.length - 1] = { start: last.start, end: Math.max(last.end, span.end) };
  }
  return joined;
}

function withMarkers(text: string, range: Span, spans: readonly Span[]): string {
  let result = '';
  let copied = range.start;
  for (const { start, end } of spans) {
    result += text.slice(copied, start) + SANITIZED_MARKER;
    copied = end;
  }
  return result + text.slice(copied, range.end);
}

/** The marker holds a colon and brackets, which an unquoted YAML scalar cannot. */
function requoted(text: string, field: Field, spans: readonly Span[]): string {
  return `'${withMarkers(text, field, spans).replaceAll("'", "''")}'`;
}

/** Puts the marker in place of each span. JSON and YAML stay valid as long as each span lies within one string. */
export function excise(text: string, spans: readonly Span[]): string {
  const fields = findFields(text);
  const cuts = merged(text, spans);
  let result = '';
  let copied = 0;
  let index = 0;
  for (let cut = cuts[0]; cut; cut = cuts[index]) {
    const field = fields[fieldIndexAt(fields, cut.start)];
    const first = index++;
    if (field?.style === 'plain' && field.start >= copied && field.start <= cut.start && cut.end <= field.end) {
      while ((cuts[index]?.end ?? Number.POSITIVE_INFINITY) <= field.end) index++;
      result += text.slice(copied, field.start) + requoted(text, field, cuts.slice(first, index));
      copied = field.end;
    } else {
      result += text.slice(copied, cut.start) + SANITIZED_MARKER;
      copied = cut.end;
    }
  }
  return result + text.slice(copied);
}
