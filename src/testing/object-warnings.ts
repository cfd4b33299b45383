// Mistakes for which a cluster refuses an object before any policy sees it. Offline they would pass for "allowed".
import { didYouMean, type Diagnostic } from '../documents/diagnostic.js';
import type { SourceDocument } from '../documents/document.js';
import { formatPath, stringAt, type Path } from '../documents/json.js';
import type { FieldProblems } from '../kubernetes/decode.js';
import { fieldProblems } from '../kubernetes/defaults.js';
import { RBAC_GROUP } from '../kubernetes/rbac.js';
import { apiVersionOf, builtInTypes, resourceOf } from '../kubernetes/resources.js';

/** It does not quote the line, which may be a Secret's. */
export function warningAt(document: SourceDocument, path: Path, message: string): Diagnostic {
  const { file, line, column } = document.locate(path, { key: true });
  return { severity: 'warning', message, position: { file, line, column } };
}

export function objectWarnings(
  document: SourceDocument,
  problems: FieldProblems = fieldProblems(document.value),
): Diagnostic[] {
  const { unknownFields, invalidFields } = problems;
  const warn = (path: Path, problem: string): Diagnostic =>
    warningAt(document, path, `\`${formatPath(path).replace(/^\$\.?/, '')}\` ${problem}`);
  return [
    ...typeWarnings(document),
    ...unknownFields.map((path) => warn(path, 'is not a field that Kubernetes knows, so no policy sees it')),
    ...invalidFields.map(({ path, expected }) =>
      warn(path, `must be ${expected}, or the API server refuses the object`),
    ),
  ];
}

/**
 * A misspelt kind, or a misspelt field of a Role, silently changes what is granted. Other fields are not checked: a
 * snapshot of a newer cluster has many that are unknown here.
 */
export function contextWarnings(document: SourceDocument): Diagnostic[] {
  const isRbac = stringAt(document.value, ['apiVersion'])?.startsWith(`${RBAC_GROUP}/`);
  return isRbac ? objectWarnings(document) : typeWarnings(document);
}

/** Only Kubernetes has groups without a dot, so a kind in one of them is either known or wrong. */
function typeWarnings(document: SourceDocument): Diagnostic[] {
  const apiVersion = stringAt(document.value, ['apiVersion']) ?? '';
  const { group, kind, guessed } = resourceOf(apiVersion, stringAt(document.value, ['kind']) ?? '');
  if (!guessed) return [];
  const known = builtInTypes().flatMap((type) => [type, ...Object.values(type.subresources)]);
  const siblings = known.flatMap((type) => (type.group === group ? [type.kind] : []));
  if (siblings.includes(kind) || (group.includes('.') && siblings.length === 0)) return [];
  const home = known.find((type) => type.kind === kind);
  const help = home ? `did you mean \`apiVersion: ${apiVersionOf(home)}\`?` : didYouMean(kind, siblings);
  const message = `Kubernetes has no \`${kind}\` in \`${apiVersion}\`, so no policy for its own kinds sees the object`;
  return [{ ...warningAt(document, [home ? 'apiVersion' : 'kind'], message), help }];
}
