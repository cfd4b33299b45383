// SARIF 2.1.0, for code scanning.
import { pathToFileURL } from 'node:url';
import type { Position } from '../../documents/diagnostic.js';
import { STANDARD_INPUT } from '../../documents/read.js';
import { packageVersion } from '../version.js';
import type { CheckReport } from './checks.js';
import { jsonText } from './json.js';
import { projectPath } from './project-path.js';

export function asSarif({ checks }: CheckReport): string {
  const remarks = checks.flatMap((check) => check.remarks);
  const rules = [...new Set(remarks.map(({ rule }) => rule))];
  const results = remarks.map(({ level, rule, lines, position }) => ({
    ruleId: rule,
    ruleIndex: rules.indexOf(rule),
    level,
    message: { text: plainText(lines.join('\n')) },
    locations: position && [{ physicalLocation: physicalLocationOf(position) }],
  }));
  const driver = {
    name: 'Tollgate',
    version: packageVersion(),
    rules: rules.map((id) => ({ id, shortDescription: { text: plainText(id) } })),
  };
  const invocations = [{ executionSuccessful: checks.every(({ status }) => status !== 'broken') }];
  return jsonText({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, invocations, columnKind: 'utf16CodeUnits', results }],
  });
}

/** In a SARIF message, `{0}` is a placeholder unless the braces are doubled, and `[text](target)` is a link. */
function plainText(text: string): string {
  return (/\{\d+\}/.test(text) ? text.replace(/[{}]/g, '$&$&') : text).replaceAll('](', '] (');
}

function physicalLocationOf({ file, line, column }: Position): object {
  const path = projectPath(file)?.split('/').map(encodeURIComponent).join('/');
  const elsewhere = (): string => pathToFileURL(file).href.replace(/[[\]^|]/g, encodeURIComponent);
  const uri = path ?? (file === STANDARD_INPUT ? 'stdin' : elsewhere());
  return { artifactLocation: { uri }, region: { startLine: line, startColumn: column } };
}
