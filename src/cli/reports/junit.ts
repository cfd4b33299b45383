import { printable } from '../../documents/diagnostic.js';
import type { Check, CheckReport, Remark } from './checks.js';
import { placeOf } from './wording.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

export function asJunit({ checks }: CheckReport): string {
  const groups = new Map<string, Check[]>();
  for (const check of checks) {
    if (!groups.has(check.group)) groups.set(check.group, []);
    groups.get(check.group)?.push(check);
  }
  const suites = [...groups].flatMap(([group, own]) => [
    `  <testsuite name="${escape(group)}" ${totalsOf(own)}>`,
    ...own.map(testCaseOf),
    '  </testsuite>',
  ]);
  const root = [`<testsuites name="policy test" ${totalsOf(checks)}>`, ...suites, '</testsuites>'];
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root.join('\n')}\n`;
}

function totalsOf(checks: Check[]): string {
  const having = (...wanted: Check['status'][]): number =>
    checks.filter(({ status }) => wanted.includes(status)).length;
  return `tests="${checks.length}" failures="${having('failed')}" errors="${having('error', 'broken')}" skipped="${having('skipped')}"`;
}

function testCaseOf({ group, name, status, remarks }: Check): string {
  const errors = remarks.filter(({ level }) => level === 'error');
  const others = remarks.filter(({ level }) => level !== 'error');
  const children: string[] = [];
  if (status === 'skipped') children.push('<skipped/>');
  else if (status !== 'passed') {
    const tag = status === 'failed' ? 'failure' : 'error';
    const attributes = `type="${escape(errors[0]?.rule ?? '')}" message="${escape(errors[0]?.lines[0] ?? '')}"`;
    children.push(`<${tag} ${attributes}>${textOf(errors)}</${tag}>`);
  }
  if (others.length > 0) children.push(`<system-out>${textOf(others)}</system-out>`);
  return `    <testcase classname="${escape(group)}" name="${escape(name)}">${children.join('')}</testcase>`;
}

function textOf(remarks: Remark[]): string {
  const describe = ({ position, level, rule, lines }: Remark): string =>
    `${position ? `${printable(placeOf(position))}: ` : ''}${level} ${rule}: ${lines.join('\n')}`;
  return escape(remarks.map(describe).join('\n'));
}

/** XML has no way to write half a surrogate pair, U+FFFE or U+FFFF. */
function escape(text: string): string {
  return text.replace(
    /[&<>"\p{Cs}\ufffe\uffff]/gu,
    (found) => ENTITIES[found] ?? `\\u${found.charCodeAt(0).toString(16)}`,
  );
}
