import type { ServerStatus } from '../api.ts';
import { totalOf } from './charts.ts';
import { type Child, html, redrawn } from './dom.ts';
import { count, counted, duration, moment, sentence } from './format.ts';
import { badge, heading, noTrafficYet, type Tone, table } from './parts.ts';
import { ask } from './server.ts';
import { linkTo, type View } from './view.ts';

const STATES: Readonly<Record<ServerStatus['state'], [Tone, string]>> = {
  working: ['good', 'Working'],
  failing: ['bad', 'Failing'],
  idle: ['quiet', 'Idle'],
};

const TITLES: readonly string[] = [
  'Server',
  'State',
  'Requests#',
  'Stopped#',
  'Failed#',
  'Median#',
  '95th#',
  'Last seen#',
];

function row({ name, state, failure, connections, lastSeen, summary }: ServerStatus): HTMLElement {
  const latency = summary?.latency.count ? summary.latency : undefined;
  const figures = [
    summary && count(summary.total),
    summary && count(totalOf(summary, ['BLOCKED', 'HELD'])),
    summary && count(totalOf(summary, ['ERROR', 'TIMEOUT'])),
    latency && duration(latency.p50_ms),
    latency && duration(latency.p95_ms),
    lastSeen && moment(lastSeen),
  ];
  const remark = failure ? sentence(failure) : connections ? `${counted(connections, 'connection')} open` : undefined;
  return html(
    'tr',
    '',
    html(
      'td',
      '',
      html('a', { href: linkTo('traffic', { server: name }) }, name),
      remark && html('p', 'muted', remark),
    ),
    html('td', '', badge(...STATES[state])),
    figures.map((figure) => html('td', 'figure', figure ?? '–')),
  );
}

function draw(servers: readonly ServerStatus[]): Child {
  if (servers.length === 0) return noTrafficYet('No servers yet');
  return table('servers', TITLES, html('tbody', '', servers.map(row)));
}

export function openServers(): View {
  const content = html('div', 'card');
  const show = redrawn(content, draw);
  return {
    element: html('div', '', heading('Servers', html('p', 'muted', 'Over the last 24 hours')), content),
    refresh: async (): Promise<void> => show(await ask('servers')),
  };
}
