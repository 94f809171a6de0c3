import type { Severity } from '../../rules/rule.ts';
import type { Scan, ScanFinding, ScanSummary, Scans } from '../api.ts';
import { type Child, html, redrawn } from './dom.ts';
import { count, dayAndClock } from './format.ts';
import { badge, emptyState, heading, snippet, type Tone } from './parts.ts';
import { ask } from './server.ts';
import { linkTo, type View } from './view.ts';

const TONES: Readonly<Record<Severity, Tone>> = { critical: 'bad', warning: 'held', info: 'quiet' };

function scanLink({ file, time, servers, counts }: ScanSummary, chosen: string | undefined): HTMLElement {
  const found = (Object.keys(TONES) as Severity[]).filter((severity) => counts[severity] > 0);
  return html(
    'a',
    { href: linkTo('scans', { file }), 'aria-current': file === chosen && 'true' },
    html('strong', '', servers.join(', ') || file),
    html('span', 'muted', `${dayAndClock(time)} · ${file}`),
    html(
      'span',
      'tags',
      found.map((severity) => badge(TONES[severity], `${count(counts[severity])} ${severity}`)),
      found.length === 0 && badge('quiet', 'No findings'),
    ),
  );
}

function findingBlock({ id, title, severity, place, description, evidence, fix, tags }: ScanFinding): HTMLElement {
  return html(
    'details',
    { open: severity === 'critical' },
    html('summary', '', badge(TONES[severity], severity), html('strong', '', title), html('span', 'mono muted', place)),
    html('p', '', description),
    evidence && html('pre', 'block', evidence),
    html('p', '', html('strong', '', 'Fix: '), fix),
    html(
      'p',
      'tags',
      [id, ...tags].map((tag) => html('code', '', tag)),
    ),
  );
}

function drawScan(scan: Scan | undefined): Child {
  if (!scan) return undefined;
  const { passed, failed, untestable } = scan.checks;
  const checks = `Checks: ${count(passed)} passed, ${count(failed)} failed, ${count(untestable)} could not run`;
  return html(
    'section',
    'card panel',
    html('header', '', html('h2', '', scan.servers.join(', ') || scan.file), html('p', 'muted', checks)),
    scan.problems.map((problem) => html('p', 'notice held', problem)),
    scan.findings.length === 0
      ? html('p', '', 'This scan made no findings.')
      : html('div', '', scan.findings.map(findingBlock)),
  );
}

function drawList({ folder, scans, chosen }: Scans & { chosen?: string }): Child {
  if (scans.length > 0)
    return html(
      'nav',
      { class: 'listing', 'aria-label': 'Reports' },
      scans.map((scan) => scanLink(scan, chosen)),
    );
  const explanation = 'A scan examines servers before you trust them. Reports written to this folder appear here.';
  const path = /^[\w./:\\-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
  return emptyState('No scan reports yet', explanation, snippet(`gatehouse scan --clients --out ${path}`));
}

export function openScans(): View {
  const [list, report] = [html('div', 'card'), html('div', '')];
  const [showList, showScan] = [redrawn(list, drawList), redrawn(report, drawScan)];
  let shown: string | undefined;
  return {
    element: html('div', '', heading('Scans'), html('div', 'master', list, report)),
    async refresh(query: URLSearchParams): Promise<void> {
      const all = await ask('scans');
      const chosen = all.scans.find(({ file }) => file === query.get('file')) ?? all.scans[0];
      showList({ ...all, chosen: chosen?.file });
      if (JSON.stringify(chosen) !== shown) showScan(chosen && (await ask('scan', { file: chosen.file })));
      shown = JSON.stringify(chosen);
    },
  };
}
