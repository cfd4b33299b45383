// GitHub Actions' workflow commands, which become annotations on a pull request.
import { printable } from '../../documents/diagnostic.js';
import type { CheckReport, Remark } from './checks.js';
import { projectPath } from './project-path.js';

export function asGithubAnnotations({ checks, totals }: CheckReport): string {
  return `${[...checks.flatMap(({ remarks }) => remarks.map(commandOf)), totals].join('\n')}\n`;
}

function commandOf({ level, rule, lines, position }: Remark): string {
  const file = position && printable(projectPath(position.file) ?? position.file);
  const place = position ? { file, line: position.line, col: position.column } : {};
  const properties = Object.entries({ ...place, title: rule }).map(
    ([key, value]) => `${key}=${String(value).replace(/[%:,]/g, encodeURIComponent)}`,
  );
  const message = lines.join('\n').replace(/[%\n]/g, encodeURIComponent);
  return `::${level === 'note' ? 'notice' : level} ${properties.join(',')}::${message}`;
}
