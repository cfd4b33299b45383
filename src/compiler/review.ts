// What the module itself reads of every AdmissionReview.
import type { Expr } from '../cel/ast.js';
import { anyOf, call, constant, identifier, list, select } from '../cel/build.js';
import type { Condition } from '../formats/rules.js';

/** Every answer repeats it. An API server sends 36. */
const LONGEST_UID = 1024;

export function requestField(...path: string[]): Expr {
  return path.reduce(select, identifier('@request'));
}

const textOrEmpty = (value: Expr): Expr => call('@try', call('string', value), constant(''));
const equals = (left: Expr, right: Expr): Expr => call('_==_', left, right);
const isA = (type: string, value: Expr): Expr =>
  equals(call('type', value), { kind: 'literal', literal: { type: 'type', value: type }, offset: 0 });
const operationIn = (...operations: string[]): Expr => call('@in', requestField('operation'), constant(operations));

/** In order. While they run, `@subject` is the whole review. */
export function reviewChecks(): Condition[] {
  const review = identifier('@subject');
  const uid = requestField('uid');
  const hasObject = (name: string, ...excused: string[]): Expr =>
    anyOf([isA('map', identifier(name)), call('_&&_', operationIn(...excused), isA('null_type', identifier(name)))]);
  return [
    { unmet: 'the body is not a JSON object', test: isA('map', review) },
    { unmet: 'kind is not AdmissionReview', test: equals(select(review, 'kind'), constant('AdmissionReview')) },
    {
      unmet: 'apiVersion is not admission.k8s.io/v1',
      test: equals(select(review, 'apiVersion'), constant('admission.k8s.io/v1')),
    },
    { unmet: 'request is missing, or is not an object', test: isA('map', requestField()) },
    {
      unmet: 'request.uid is missing, or is not a string',
      test: call('_&&_', isA('string', uid), call('_!=_', uid, constant(''))),
    },
    {
      unmet: `request.uid is longer than ${LONGEST_UID} characters`,
      test: call('_<=_', call('size', uid), constant(LONGEST_UID)),
    },
    { unmet: 'request.kind.kind is missing, or is not a string', test: isA('string', requestField('kind', 'kind')) },
    {
      unmet: 'request.operation is not CREATE, UPDATE, DELETE or CONNECT',
      test: operationIn('CREATE', 'UPDATE', 'DELETE', 'CONNECT'),
    },
    { unmet: 'request.object is missing, or is not an object', test: hasObject('object', 'DELETE', 'CONNECT') },
    {
      unmet: 'request.oldObject is missing, or is not an object',
      test: hasObject('oldObject', 'CREATE', 'DELETE', 'CONNECT'),
    },
  ];
}

/** The operation, group, kind, namespace, name and user, each as a string. */
export function requestSummary(): Expr {
  const fields = [
    ['operation'],
    ['kind', 'group'],
    ['kind', 'kind'],
    ['namespace'],
    ['name'],
    ['userInfo', 'username'],
  ];
  return list(fields.map((path) => textOrEmpty(requestField(...path))));
}
