// What the API server refuses in a policy or a binding, and a schema cannot say clearly.
import type { Diagnostic } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt, valueAt, type Json, type Path } from '../../documents/json.js';
import { listAt } from '../../kubernetes/fields.js';

type Mistake = [path: Path, message: string];

export function inconsistencies(document: SourceDocument): Diagnostic[] {
  const spec = document.value.spec ?? null;
  const mutating = stringAt(document.value, ['kind'])?.startsWith('Mutating') ?? false;
  const mistakes = [
    ...['matchConstraints', 'matchResources'].flatMap((field) => [...matchMistakes(spec, field, mutating)]),
    ...duplicates(spec, 'matchConditions', 'name'),
    ...duplicates(spec, 'auditAnnotations', 'key'),
    ...(document.value.kind === 'ValidatingAdmissionPolicy' ? validationMistakes(spec) : []),
    ...bindingMistakes(spec),
  ];
  return mistakes.map(([path, message]) => ({
    severity: 'error',
    message,
    position: document.locate(['spec', ...path]),
  }));
}

function itemPaths(spec: Json, path: Path): Path[] {
  return listAt(spec, path).map((_, index) => [...path, index]);
}

function* matchMistakes(spec: Json, field: string, mutating: boolean): Iterable<Mistake> {
  for (const rule of ['resourceRules', 'excludeResourceRules'].flatMap((rules) => itemPaths(spec, [field, rules]))) {
    for (const part of ['apiGroups', 'apiVersions', 'operations']) {
      const values = listAt(spec, [...rule, part]);
      if (values.includes('*') && values.length > 1) yield [[...rule, part], `\`*\` has to stand alone in ${part}`];
    }
    if (mutating && rule[1] === 'resourceRules' && listAt(spec, [...rule, 'operations']).includes('DELETE')) {
      yield [[...rule, 'operations'], 'a DELETE has no object to mutate'];
    }
  }
  yield* selectorMistakes(spec, [field, 'namespaceSelector']);
  yield* selectorMistakes(spec, [field, 'objectSelector']);
}

function* selectorMistakes(spec: Json, selector: Path): Iterable<Mistake> {
  for (const path of itemPaths(spec, [...selector, 'matchExpressions'])) {
    const operator = stringAt(spec, [...path, 'operator']);
    const needsValues = operator === 'In' || operator === 'NotIn';
    if (needsValues !== listAt(spec, [...path, 'values']).length > 0) {
      yield [[...path, 'operator'], `the operator ${operator} ${needsValues ? 'needs' : 'takes no'} \`values\``];
    }
  }
}

function* duplicates(spec: Json, list: string, field: string): Iterable<Mistake> {
  const seen = new Set<string | undefined>();
  for (const path of itemPaths(spec, [list])) {
    const value = stringAt(spec, [...path, field]);
    if (seen.has(value)) yield [[...path, field], `${list} has the ${field} \`${value}\` twice`];
    seen.add(value);
  }
}

function* validationMistakes(spec: Json): Iterable<Mistake> {
  const validations = itemPaths(spec, ['validations']);
  if (validations.length === 0 && listAt(spec, ['auditAnnotations']).length === 0) {
    yield [[], 'a policy needs `validations` or `auditAnnotations`'];
  }
  for (const path of validations.map((validation) => [...validation, 'message'])) {
    if (/[\n\r]/.test(stringAt(spec, path)?.trim() ?? '')) yield [path, 'a message has to be one line'];
  }
}

function* bindingMistakes(spec: Json): Iterable<Mistake> {
  const actions = listAt(spec, ['validationActions']);
  if (actions.includes('Deny') && actions.includes('Warn'))
    yield [['validationActions'], 'Deny and Warn cannot be combined'];
  const has = (...path: string[]): boolean => Boolean(valueAt(spec, path));
  if (has('paramRef') && has('paramRef', 'name') === has('paramRef', 'selector')) {
    yield [['paramRef'], 'paramRef needs either `name` or `selector`'];
  }
  yield* selectorMistakes(spec, ['paramRef', 'selector']);
}
