// Tollgate's own suites.
import { InputError, throwIfErrors, type Diagnostic } from '../../../documents/diagnostic.js';
import type { SourceDocument } from '../../../documents/document.js';
import { stringAt, valueAt, type JsonObject, type Path } from '../../../documents/json.js';
import { checkSchema } from '../../../documents/schema.js';
import { admit, userNamed } from '../../admission.js';
import { contextWarnings, objectWarnings } from '../../object-warnings.js';
import { parseTime } from '../../time.js';
import type { CaseOutcome, SuiteTools } from '../format.js';
import { mismatchesOf } from './expectations.js';
import { resourceSlip } from './resource-slip.js';
import { policyTestSchema, type PolicyTestSpec, type TestCase } from './schema.js';

export async function* runPolicyTest(suite: SourceDocument, tools: SuiteTools): AsyncIterable<CaseOutcome> {
  throwIfErrors(checkSchema(suite, [], policyTestSchema()));
  const spec = suite.value.spec as unknown as PolicyTestSpec;
  const mistakes = [
    ...timeMistakes(spec.now, ['spec', 'now']),
    ...spec.cases.flatMap((testCase, index) => caseMistakes(testCase, ['spec', 'cases', index])),
  ];
  throwIfErrors(mistakes.map(([path, message]) => errorAt(suite, path, message)));

  const objectsAt = (path: Path): JsonObject[] => {
    const documents = sourcesAt(suite, path, tools).flatMap((source) =>
      typeof source === 'string' ? tools.read(source) : [source],
    );
    tools.warn(documents.flatMap(contextWarnings));
    return documents.map(({ value }) => value);
  };
  const judge = await tools.load(sourcesAt(suite, ['spec', 'policies'], tools));
  const context = objectsAt(['spec', 'context']);
  const sharedFacts = judge.factsFrom(context);

  for (const [index, testCase] of spec.cases.entries()) {
    const path = ['spec', 'cases', index];
    const { name, user, groups, namespace, operation, resource, now = spec.now, expect } = testCase;
    const oldObject = testCase.oldObject ? objectAt(suite, [...path, 'oldObject'], tools) : undefined;
    const object = objectAt(suite, [...path, testCase.object ? 'object' : 'oldObject'], tools);
    const help = resource === undefined ? undefined : resourceSlip(resource, object);
    if (help) throw new InputError([{ ...errorAt(suite, [...path, 'resource'], `there is no \`${resource}\``), help }]);
    const facts = testCase.context ? judge.factsFrom([...context, ...objectsAt([...path, 'context'])]) : sharedFacts;
    const submission = { object, oldObject, operation, resource, namespace, user: userNamed(user, groups) };
    const admission = await admit(judge, submission, { facts, now: now === undefined ? undefined : parseTime(now) });
    const locate = (...field: Path) => suite.locate([...path, 'expect', ...field], { key: true });
    const mismatches = await mismatchesOf(expect, admission, judge.engine.groups, locate);
    yield { name, position: suite.locate(path), mismatches };
  }
}

type Mistake = [path: Path, message: string];

function errorAt(suite: SourceDocument, path: Path, message: string): Diagnostic {
  return { severity: 'error', message, position: suite.locate(path) };
}

function timeMistakes(time: string | undefined, path: Path): Mistake[] {
  if (time === undefined || parseTime(time)) return [];
  return [[path, `\`${time}\` is not a time such as 2027-01-31 or 2027-01-31T12:00:00Z`]];
}

function caseMistakes({ object, oldObject, operation, now, expect }: TestCase, path: Path): Mistake[] {
  const { values = {}, ...others } = expect;
  const checks: [wrong: unknown, field: Path, message: string][] = [
    [Object.keys({ ...values, ...others }).length === 0, ['expect'], 'the case expects nothing, so it cannot fail'],
    [!object && !(operation === 'DELETE' && oldObject), [], 'the case needs an `object`'],
    [operation === 'UPDATE' && !oldObject, ['operation'], 'an UPDATE needs an `oldObject`'],
    [operation === 'DELETE' && object && oldObject, ['oldObject'], 'a DELETE has one object, the one to delete'],
    [
      (operation === 'CREATE' || operation === 'CONNECT') && oldObject,
      ['oldObject'],
      `a ${operation} has no old object`,
    ],
  ];
  const mistakes = checks.flatMap(([wrong, field, message]): Mistake[] =>
    wrong ? [[[...path, ...field], message]] : [],
  );
  return [...mistakes, ...timeMistakes(now, [...path, 'now'])];
}

/** The entries of a list of paths and of documents in place. */
function sourcesAt(suite: SourceDocument, path: Path, tools: SuiteTools): (string | SourceDocument)[] {
  const entries = valueAt(suite.value, path);
  return (Array.isArray(entries) ? entries : []).flatMap((entry, index): (string | SourceDocument)[] => {
    if (typeof entry === 'string') return [tools.fileAt([...path, index])];
    const isList = Array.isArray(valueAt(entry, ['items']));
    return isList ? sourcesAt(suite, [...path, index, 'items'], tools) : [inPlace(suite, [...path, index])];
  });
}

function inPlace(suite: SourceDocument, path: Path): SourceDocument {
  const missing = ['apiVersion', 'kind'].filter((field) => !stringAt(suite.value, [...path, field]));
  if (missing.length === 0) return suite.child(path);
  throw new InputError([errorAt(suite, path, `the object has no ${missing.join(' and no ')}`)]);
}

function objectAt(suite: SourceDocument, path: Path, tools: SuiteTools): JsonObject {
  const document =
    stringAt(suite.value, path) === undefined ? inPlace(suite, path) : onlyObjectOfFile(suite, path, tools);
  tools.warn(objectWarnings(document));
  return document.value;
}

function onlyObjectOfFile(suite: SourceDocument, path: Path, tools: SuiteTools): SourceDocument {
  const file = tools.fileAt(path);
  const [only, ...more] = tools.read(file);
  if (only && more.length === 0) return only;
  const count = only ? more.length + 1 : 0;
  throw new InputError([errorAt(suite, path, `a case judges one object, and ${file} holds ${count}`)]);
}
