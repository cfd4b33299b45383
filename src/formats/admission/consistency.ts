// What the API server refuses in a policy or a binding, and a schema cannot say clearly.
import type { Diagnostic } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt, valueAt, type Json, type Path } from '../../documents/json.js';
import { listAt, objectAt } from '../../kubernetes/fields.js';
import { labelValue, qualifiedName } from '../../kubernetes/names.js';
import { splitResource } from './resource-rules.js';

type Mistake = [path: Path, message: string];

export function inconsistencies(document: SourceDocument): Diagnostic[] {
  const spec = document.value.spec ?? null;
  const mutating = stringAt(document.value, ['kind'])?.startsWith('Mutating') ?? false;
  const mistakes = [
    ...['matchConstraints', 'matchResources'].flatMap((field) => [...matchMistakes(spec, field, mutating)]),
    ...nameMistakes(spec, 'matchConditions', 'name', qualifiedName),
    // The key is published after the policy's name and a slash.
    ...nameMistakes(spec, 'auditAnnotations', 'key', (key) => qualifiedName(`policy/${key}`)),
    ...(document.value.kind === 'ValidatingAdmissionPolicy' ? validationMistakes(spec) : []),
    ...bindingMistakes(spec),
  ];
  return diagnosticsOf(document, mistakes);
}

/** Only what is wrong with the selectors in one field of `spec`. */
export function malformedSelectors(document: SourceDocument, field: string): Diagnostic[] {
  const mistakes = ['namespaceSelector', 'objectSelector', 'labelSelector'].flatMap((selector) => [
    ...selectorMistakes(document.value.spec ?? null, [field, selector]),
  ]);
  return diagnosticsOf(document, mistakes);
}

function diagnosticsOf(document: SourceDocument, mistakes: readonly Mistake[]): Diagnostic[] {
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
    yield* overlaps(spec, [...rule, 'resources']);
    if (mutating && rule[1] === 'resourceRules' && listAt(spec, [...rule, 'operations']).includes('DELETE')) {
      yield [[...rule, 'operations'], 'a DELETE has no object to mutate'];
    }
  }
  yield* selectorMistakes(spec, [field, 'namespaceSelector']);
  yield* selectorMistakes(spec, [field, 'objectSelector']);
}

/** A wildcard may not be followed by what it covers. */
function* overlaps(spec: Json, resources: Path): Iterable<Mistake> {
  const patterns = listAt(spec, resources).map(String);
  for (const [index, pattern] of patterns.entries()) {
    const [resource, subresource] = splitResource(pattern);
    // Of the resources without a subresource, the API server looks only at the last.
    const isLastPlain = resource !== '*' && index === patterns.findLastIndex((other) => !other.includes('/'));
    const wider = subresource ? [`${resource}/*`, `*/${subresource}`] : isLastPlain ? ['*'] : [];
    const covering = patterns.find(
      (other, place) => (other === '*/*' && place !== index) || (place < index && wider.includes(other)),
    );
    if (covering) yield [[...resources, index], `\`${covering}\` already covers \`${pattern}\``];
  }
}

function* selectorMistakes(spec: Json, selector: Path): Iterable<Mistake> {
  for (const [key, value] of Object.entries(objectAt(spec, [...selector, 'matchLabels']) ?? {})) {
    yield* malformed([...selector, 'matchLabels', key], key, qualifiedName);
    yield* malformed([...selector, 'matchLabels', key], String(value), labelValue);
  }
  for (const path of itemPaths(spec, [...selector, 'matchExpressions'])) {
    yield* malformed([...path, 'key'], stringAt(spec, [...path, 'key']) ?? '', qualifiedName);
    for (const value of itemPaths(spec, [...path, 'values']))
      yield* malformed(value, stringAt(spec, value) ?? '', labelValue);
    const operator = stringAt(spec, [...path, 'operator']);
    const needsValues = operator === 'In' || operator === 'NotIn';
    if (needsValues !== listAt(spec, [...path, 'values']).length > 0) {
      yield [[...path, 'operator'], `the operator ${operator} ${needsValues ? 'needs' : 'takes no'} \`values\``];
    }
  }
}

function* nameMistakes(spec: Json, list: string, field: string, rule: typeof qualifiedName): Iterable<Mistake> {
  const seen = new Set<string>();
  for (const path of itemPaths(spec, [list]).map((item) => [...item, field])) {
    const name = stringAt(spec, path) ?? '';
    if (seen.has(name)) yield [path, `${list} has the ${field} \`${name}\` twice`];
    seen.add(name);
    yield* malformed(path, name, rule);
  }
}

function malformed(path: Path, text: string, rule: typeof qualifiedName): Mistake[] {
  return rule(text)
    .slice(0, 1)
    .map((complaint) => [path, `\`${text}\` is not valid here: ${complaint}`]);
}

function* validationMistakes(spec: Json): Iterable<Mistake> {
  const validations = itemPaths(spec, ['validations']);
  if (validations.length === 0 && listAt(spec, ['auditAnnotations']).length === 0) {
    yield [[], 'a policy needs `validations` or `auditAnnotations`'];
  }
  for (const path of validations.flatMap((item) => [
    [...item, 'message'],
    [...item, 'messageExpression'],
  ])) {
    if (/^\s+$/.test(stringAt(spec, path) ?? '')) yield [path, `\`${path.at(-1)}\` is blank`];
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
