// Kyverno's ValidatingPolicy, MutatingPolicy and PolicyException.
import { renderDiagnostic, type Diagnostic } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt, valueAt } from '../../documents/json.js';
import { checkSchema } from '../../documents/schema.js';
import { listAt } from '../../kubernetes/fields.js';
import { customTypesOf } from '../../kubernetes/resources.js';
import { malformedSelectors } from '../admission/consistency.js';
import { withoutNulls } from '../admission/nulls.js';
import type { LoweringContext, Report } from '../format.js';
import type { RuleSet } from '../rules.js';
import { controllerDefinitions } from './controllers.js';
import { checkException } from './exceptions.js';
import { lowerPolicy } from './policy.js';
import { refusalsOf } from './refusals.js';
import { kindSchemas } from './schemas.js';
import { kindOf, namespaceOf } from './spec.js';

const isException = (document: SourceDocument): boolean => kindOf(document) === 'PolicyException';

export function lowerKyverno(written: readonly SourceDocument[], context: LoweringContext): Partial<RuleSet> {
  // An exception's expressions are checked with each policy that it names.
  const diagnostics = new Map<string, Diagnostic>();
  const report = (diagnostic: Diagnostic): void => void diagnostics.set(renderDiagnostic(diagnostic), diagnostic);

  const documents = written.map(withoutNulls);
  const usable = documents.filter((document) => checkDocument(document, report));
  const exceptions = usable.filter(isException);
  const policies = documents.filter((document) => !isException(document));
  for (const exception of exceptions) checkException(exception, policies, report);

  const surroundings = { customTypes: customTypesOf(context.objects.map(({ value }) => value)), report };
  const groups = usable
    .filter((document) => !isException(document))
    .map((policy) => lowerPolicy(policy, exceptions, surroundings));
  for (const diagnostic of diagnostics.values()) context.report(diagnostic);
  return { groups, definitions: controllerDefinitions() };
}

/** Whether it is supported, and its fields have the shapes that lowering relies on. */
function checkDocument(document: SourceDocument, report: Report): boolean {
  const refusals = refusalsOf(document);
  const mistakes = refusals.length > 0 ? refusals : checkSchema(document, [], kindSchemas[kindOf(document)] ?? {});
  for (const diagnostic of mistakes.length > 0 ? mistakes : inconsistencies(document)) report(diagnostic);
  return mistakes.length === 0;
}

function* inconsistencies(document: SourceDocument): Iterable<Diagnostic> {
  yield* malformedSelectors(document, 'matchConstraints');
  const admission = ['spec', 'evaluation', 'admission', 'enabled'];
  if (kindOf(document).endsWith('MutatingPolicy') && valueAt(document.value, admission) === false) {
    const message = 'a MutatingPolicy that is off for admission would never run';
    yield { severity: 'error', message, position: document.locate(admission) };
  }
  const lists = ['validations', 'mutations', 'auditAnnotations'];
  if (!isException(document) && lists.every((list) => listAt(document.value, ['spec', list]).length === 0)) {
    const message = `this ${kindOf(document)} has no validations or mutations, so it enforces nothing`;
    yield { severity: 'warning', message, position: document.locate(['metadata', 'name']) };
  }
  if (namespaceOf(document) && !stringAt(document.value, ['metadata', 'namespace'])) {
    const message = `this ${kindOf(document)} names no namespace, so it holds only in \`default\``;
    yield { severity: 'warning', message, position: document.locate(['metadata', 'name']) };
  }
}
