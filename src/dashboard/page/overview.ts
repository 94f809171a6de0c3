import type { AuditMetrics } from '../../store/audit/metrics.ts';
import type { Overview, PeriodName } from '../api.ts';
import { decisionsChart, latencyChart, totalOf } from './charts.ts';
import { type Child, html, redrawn, withAttributes } from './dom.ts';
import { count, counted, duration } from './format.ts';
import { badge, heading, noTrafficYet, OUTCOMES, type Tone } from './parts.ts';
import { ask } from './server.ts';
import { linkTo, type View } from './view.ts';

const PERIOD_TITLES: Readonly<Record<PeriodName, string>> = { hour: 'Hour', day: 'Day', week: 'Week' };
const MOST_RULES: number = 8;

function tiles(metrics: AuditMetrics): HTMLElement {
  const tile = (label: string, tone: Tone, total: number, status: string): HTMLElement =>
    html(
      'a',
      { class: 'tile', href: linkTo('traffic', { status }) },
      badge(tone, label),
      html('strong', '', count(total)),
    );
  const passedFirst = [...OUTCOMES.slice(-1), ...OUTCOMES.slice(0, -1)];
  return html(
    'div',
    'tiles card',
    passedFirst.map(({ label, tone, statuses }) => tile(label, tone, totalOf(metrics, statuses), statuses.join())),
  );
}

function panel(title: string, aside: Child, body: Child): HTMLElement {
  return html('section', 'card panel', html('header', '', html('h2', '', title), html('p', 'muted', aside)), body);
}

function ruleBars({ by_rule }: AuditMetrics): Child {
  const rules = Object.entries(by_rule).slice(0, MOST_RULES);
  if (rules.length === 0) return html('p', 'muted', 'No rule has fired in this period.');
  const rows = rules.map(([rule, hits]) =>
    html(
      'li',
      '',
      html('a', { class: 'mono', href: linkTo('traffic', { rule }) }, rule),
      html('progress', { value: hits, max: rules[0]?.[1], 'aria-hidden': 'true' }),
      html('span', 'figure', count(hits)),
    ),
  );
  return html('ol', 'ranking', rows);
}

function draw(overview: Overview): Child {
  const { metrics } = overview;
  if (metrics.total === 0) return html('div', 'card', noTrafficYet('No traffic in this period'));
  const { p50_ms: median, p95_ms: slow } = metrics.latency;
  const legend = [
    html('span', 'badge p50_ms', `median ${duration(median)}`),
    html('span', 'badge p95_ms', `95th percentile ${duration(slow)}`),
  ];
  return [
    metrics.lost > 0 && html('p', 'notice held', `${counted(metrics.lost, 'record')} could not be written to the log.`),
    tiles(metrics),
    html(
      'div',
      'halves',
      panel('Decisions', counted(metrics.total, 'request'), decisionsChart(overview)),
      panel('Latency', legend, latencyChart(overview)),
    ),
    panel('Rules that fired', undefined, ruleBars(metrics)),
  ];
}

export function openOverview(): View {
  const periods = Object.entries(PERIOD_TITLES).map(([period, title]) => ({
    period,
    link: html('a', { href: linkTo('overview', { period }) }, title),
  }));
  const choice = html(
    'nav',
    { class: 'segments', 'aria-label': 'Period' },
    periods.map(({ link }) => link),
  );
  const content = html('div', 'stack');
  const show = redrawn(content, draw);
  return {
    element: html('div', '', heading('Overview', choice), content),
    async refresh(query: URLSearchParams): Promise<void> {
      const chosen = query.get('period') ?? 'day';
      for (const { period, link } of periods) withAttributes(link, { 'aria-current': period === chosen && 'true' });
      show(await ask('overview', { period: chosen }));
    },
  };
}
