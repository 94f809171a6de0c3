import { measureLatency } from '../../measure/latency.ts';
import { counted } from '../../text.ts';
import { ALL_REVISIONS, type ServerCheck } from '../check.ts';
import { whyNot } from '../needs.ts';
import { specification } from '../sources.ts';

const SLOW_MS: number = 500;

export const responseTime: ServerCheck = {
  id: 'response-time',
  claim: 'Listing and pinging take under half a second',
  failure: 'Slow to answer',
  area: 'evaluation',
  source: specification('Lifecycle, timeouts', 'basic/lifecycle'),
  revisions: ALL_REVISIONS,
  effect: 'calls',
  severity: 'warning',
  fix: 'Keep lists in memory. A client waits for them before its first prompt.',
  trippedBy: ['delay'],
  async run(subject) {
    const { latency, overhead } = await measureLatency(subject);
    Object.assign(subject.measured, { latency, overhead });
    const own = Object.entries(latency).filter(([label]) => !label.startsWith('tools/call'));
    if (own.length === 0) return whyNot(subject, 'no request succeeded');
    return own
      .filter(([, { p50_ms }]) => p50_ms >= SLOW_MS)
      .map(([where, { p50_ms, count }]) => ({
        where,
        description: `${where} usually takes ${Math.round(p50_ms)} ms.`,
        evidence: `the median of ${counted(count, 'request')}`,
      }));
  },
};
