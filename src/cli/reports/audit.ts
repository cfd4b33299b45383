// An audit's results, printed as they come.
import type { AuditOutcome, AuditResult, Reporter } from '../../audit/audit.js';
import { PolicyReports } from '../../audit/policy-reports.js';
import { printable } from '../../documents/diagnostic.js';
import { formatPath } from '../../documents/json.js';
import { counted } from '../../documents/phrases.js';
import { toYaml } from '../../documents/print.js';
import { labelOf, ruleName } from '../../testing/findings.js';
import type { Io } from '../io.js';
import { coloursFor, type Colours } from '../terminal.js';
import { jsonText } from './json.js';
import { tableOf } from './table.js';

export const AUDIT_FORMATS = ['text', 'json', 'policyreport'] as const;
export type AuditFormat = (typeof AUDIT_FORMATS)[number];

type Write = (text: string) => Promise<void>;

export function auditReporter(format: AuditFormat, io: Io, namespace?: string): Reporter {
  // Waiting for each write keeps a slow reader from filling our memory.
  const write: Write = (text) => new Promise((written) => io.stdout.write(text, () => written()));
  if (format === 'policyreport') return new PolicyReports((report) => write(`---\n${toYaml(report)}`), namespace);
  return format === 'json' ? jsonReporter(write) : textReporter(write, coloursFor(io.stdout, io.env));
}

function jsonReporter(write: Write): Reporter {
  const opening = '{"results":[\n';
  let started = false;
  return {
    async add({ type: { apiVersion, kind }, namespace, name, allowed, violations, skipped }) {
      const listed = violations.map(({ policy, rule, action, message, path }) => {
        return { policy, rule, action, message, path: formatPath(path) };
      });
      const result = jsonText({ apiVersion, kind, namespace, name, allowed, violations: listed, skipped });
      await write(`${started ? ',' : opening}${result}`);
      started = true;
    },
    finish({ summary, ...lists }) {
      const closing = jsonText({ ...lists, summary: { ...summary, complete: lists.gaps.length === 0 } });
      return write(`${started ? '' : opening}],${closing.slice(1)}`);
    },
  };
}

function textReporter(write: Write, colours: Colours): Reporter {
  return {
    async add(result) {
      if (result.violations.length > 0) await write(`${resultAsText(result, colours)}\n\n`);
    },
    finish(outcome) {
      const blocks = [
        skippedAsText(outcome, colours),
        ...tolerationsAsText(outcome, colours),
        totals(outcome, colours),
      ];
      return write(`${blocks.filter(Boolean).join('\n\n')}\n`);
    },
  };
}

function resultAsText({ type, namespace, name, allowed, violations }: AuditResult, colours: Colours): string {
  const { bold, red, yellow, cyan, dim } = colours;
  const lines = violations.map((violation) => {
    const label = (violation.action === 'Deny' ? red : yellow)(labelOf(violation));
    const place = violation.path.length > 0 ? dim(printable(` (${formatPath(violation.path)})`)) : '';
    return `  ${label} ${cyan(printable(ruleName(violation)))}: ${printable(violation.message)}${place}`;
  });
  const title = printable(`${type.kind} ${namespace && `${namespace}/`}${name}`);
  return [bold(`${allowed ? yellow('WARNED') : red('DENIED')} ${title}`), ...lines].join('\n');
}

function skippedAsText({ skipped }: AuditOutcome, { bold }: Colours): string {
  if (skipped.length === 0) return '';
  const lines = skipped.map((rule) => `  ${printable(ruleName(rule))}: ${counted(rule.objects, 'object')}`);
  return [bold('Skipped, as they need to know who wrote the object:'), ...lines].join('\n');
}

function tolerationsAsText({ tolerations }: AuditOutcome, colours: Colours): string[] {
  if (tolerations.length === 0) return [];
  const rows = tolerations.map(({ namespace, name, objects, examples, serviceAccounts }) => {
    const more = objects > examples.length ? ` and ${objects - examples.length} more` : '';
    return [namespace, name, serviceAccounts.join(', '), examples.join(', ') + more];
  });
  const table = tableOf(['NAMESPACE', 'NAME', 'SERVICE ACCOUNTS', 'USED BY'], rows, colours);
  const roles = tolerations.map(({ role }) => `---\n${toYaml(role)}`).join('');
  return [
    `${colours.bold('Tolerations in use that need a grant:')}\n${table}`,
    `${colours.bold('Roles that would grant them, once bound to whoever writes those objects:')}\n${roles.trimEnd()}`,
  ];
}

function totals({ summary, skipped, gaps }: AuditOutcome, { bold, red }: Colours): string {
  const { objects, allowed, denied, warnings, errors } = summary;
  const extras = [
    warnings && counted(warnings, 'warning'),
    errors && counted(errors, 'rule error'),
    skipped.length && `${counted(skipped.length, 'rule')} skipped`,
  ].filter(Boolean);
  const line = [`${counted(objects, 'object')}: ${allowed} allowed, ${denied} denied`, extras.join(', ')];
  const incomplete = red(`INCOMPLETE: ${printable(gaps.map(({ about }) => about).join(', '))}`);
  return bold([line.filter(Boolean).join('; '), ...(gaps.length > 0 ? [incomplete] : [])].join('\n'));
}
