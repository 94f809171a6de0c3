import { printable } from '../../protocol/printable.ts';
import type { ScanReport } from './model.ts';

/** Each format, with the ending of its file. */
export const REPORT_FORMATS = { text: 'txt', json: 'json' } as const;
export type ReportFormat = keyof typeof REPORT_FORMATS;

export interface RenderOptions {
  /** Whether a terminal's colour codes may be used. */
  readonly colour: boolean;
}

function asText({ servers, findings, summary }: ScanReport): string {
  const { passed, failed, untestable, inapplicable } = summary.checks;
  const lines = [
    ...servers.map(
      ({ name, problem, confined }) =>
        `${name}${confined === false ? ' (ran unconfined)' : ''}${problem ? `: ${problem}` : ''}`,
    ),
    ...findings.flatMap(({ severity, id, tool, description, evidence }) => [
      `${severity} ${id}${tool ? ` (${tool})` : ''}: ${description}`,
      `    ${evidence}`,
    ]),
    `${summary.critical} critical, ${summary.warnings} warnings, ${summary.info} info`,
    `Checks: ${passed} passed, ${failed} failed, ${untestable} untestable, ${inapplicable} inapplicable`,
  ];
  return `${lines.map(printable).join('\n')}\n`;
}

export function renderReport(report: ScanReport, format: ReportFormat, _options: RenderOptions): string {
  return format === 'json' ? `${JSON.stringify(report, undefined, 2)}\n` : asText(report);
}
