import type { ManifestRun } from '../../testing/manifests.js';
import type { SuiteRun } from '../../testing/suites/run.js';
import type { Colours } from '../terminal.js';
import { checksOfManifests, checksOfSuites, type CheckReport } from './checks.js';
import { asGithubAnnotations } from './github.js';
import { manifestsAsJson, suitesAsJson } from './json.js';
import { asJunit } from './junit.js';
import { manifestsAsText } from './manifests-text.js';
import { asSarif } from './sarif.js';
import { suitesAsText } from './suites-text.js';

export const REPORT_FORMATS = ['text', 'json', 'junit', 'sarif', 'github'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

const FOR_CI: Record<Exclude<ReportFormat, 'text' | 'json'>, (report: CheckReport) => string> = {
  junit: asJunit,
  sarif: asSarif,
  github: asGithubAnnotations,
};

export function reportOnManifests(run: ManifestRun, format: ReportFormat, colours: Colours): string {
  if (format === 'text') return manifestsAsText(run, colours);
  return format === 'json' ? manifestsAsJson(run) : FOR_CI[format](checksOfManifests(run));
}

export function reportOnSuites(run: SuiteRun, format: ReportFormat, colours: Colours): string {
  if (format === 'text') return suitesAsText(run, colours);
  return format === 'json' ? suitesAsJson(run) : FOR_CI[format](checksOfSuites(run));
}
