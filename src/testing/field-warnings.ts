import type { Diagnostic } from '../documents/diagnostic.js';
import type { SourceDocument } from '../documents/document.js';
import { formatPath, type Path } from '../documents/json.js';
import { fieldProblems } from '../kubernetes/defaults.js';

/** It does not quote the line, which may be a Secret's. */
export function warningAt(document: SourceDocument, path: Path, message: string): Diagnostic {
  const { file, line, column } = document.locate(path, { key: true });
  return { severity: 'warning', message, position: { file, line, column } };
}

/** A misspelt field is invisible to policies, so a verdict on it may not be the one that its author had in mind. */
export function fieldWarnings(document: SourceDocument): Diagnostic[] {
  const { unknownFields, invalidFields } = fieldProblems(document.value);
  const warn = (path: Path, problem: string): Diagnostic =>
    warningAt(document, path, `\`${formatPath(path).replace(/^\$\.?/, '')}\` ${problem}`);
  return [
    ...unknownFields.map((path) => warn(path, 'is not a field that Kubernetes knows, so no policy sees it')),
    ...invalidFields.map(({ path, expected }) =>
      warn(path, `must be ${expected}, or the API server refuses the object`),
    ),
  ];
}
