import type { Report } from './changes.ts';
import { asHtml } from './html/page.ts';
import { jsonText } from './json-text.ts';
import { asJunit } from './junit.ts';
import { asMarkdown } from './markdown.ts';
import { asSarif } from './sarif.ts';
import { asText } from './text.ts';

/** Each format, with the ending of its file. */
export const REPORT_FORMATS = {
  text: 'txt',
  json: 'json',
  sarif: 'sarif',
  junit: 'xml',
  markdown: 'md',
  html: 'html',
} as const;
export type ReportFormat = keyof typeof REPORT_FORMATS;

export interface RenderOptions {
  /** Whether a terminal's colour codes may be used. */
  readonly colour?: boolean;
  /** The terminal's columns. */
  readonly width?: number;
}

/** Whatever text the report holds stays text in the result. */
export function renderReport(report: Report, format: ReportFormat, options: RenderOptions = {}): string {
  switch (format) {
    case 'text':
      return asText(report, options.colour ?? false, options.width);
    case 'json':
      return jsonText(report, 2);
    case 'sarif':
      return asSarif(report);
    case 'junit':
      return asJunit(report);
    case 'markdown':
      return asMarkdown(report);
    case 'html':
      return asHtml(report);
  }
}
