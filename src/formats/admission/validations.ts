// `matchConditions`, `validations` and `auditAnnotations`.
import type { Expr } from '../../cel/ast.js';
import { call, constant } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import { BOOL, NULL, STRING } from '../../cel/types.js';
import { freeNames } from '../../cel/walk.js';
import { stringAt, type Json, type Path } from '../../documents/json.js';
import { listAt } from '../../kubernetes/fields.js';
import type { Action, Condition, Rule } from '../rules.js';
import type { Scope } from './scope.js';

const MAX_MESSAGE_BYTES = 5 * 1024;
const MAX_ANNOTATION_LENGTH = 10 * 1024;
const AUTHORIZERS = ['authorizer', 'authorizer.requestResource'];

/** A rule for each item of the list at `path`, named as the item is reached: `validations[0]`. */
export function rulesAt(scope: Scope, path: Path, actions: Action[], bodyOf: (item: Path) => Rule['body']): Rule[] {
  return listAt(scope.document.value, path).map((_, index) => ({
    name: `${path.at(-1)}[${index}]`,
    position: scope.document.locate([...path, index]),
    actions,
    conditions: [],
    definitions: [],
    body: bodyOf([...path, index]),
  }));
}

/** Why a policy did not run, when this item of its `matchConditions` is false. */
export function unmetCondition(condition: Json): string {
  return `the match condition ${stringAt(condition, ['name'])} is false`;
}

export function lowerMatchConditions(scope: Scope, path: Path): Condition[] {
  const { document } = scope;
  return listAt(document.value, path).map((condition, index) => {
    const source = [...path, index, 'expression'];
    const test = scope.expression(source, { expected: [BOOL], undeclared: ['variables'] });
    if (!scope.dialect.lenient && freeNames(test).has('namespaceObject')) {
      const message = 'Kubernetes gives matchConditions a null `namespaceObject`';
      scope.report({
        severity: 'warning',
        message,
        position: document.locate(source),
        help: 'use a namespaceSelector',
      });
    }
    return {
      unmet: unmetCondition(condition),
      test: scope.rebound(test, { namespaceObject: constant(null) }),
    };
  });
}

export function lowerValidations(scope: Scope, path: Path, actions: Action[]): Rule[] {
  return rulesAt(scope, path, actions, (item) => {
    const text = (field: string): string => stringAt(scope.document.value, [...item, field])?.trim() ?? '';
    return {
      type: 'validate',
      test: scope.expression([...item, 'expression'], { expected: [BOOL] }),
      message: text('message') || `failed expression: ${text('expression')}`,
      ...(text('messageExpression') && { messageExpression: messageAt(scope, [...item, 'messageExpression']) }),
      reason: text('reason') || 'Invalid',
    };
  });
}

/** Gives '' for a message that Kubernetes would not show. */
function messageAt(scope: Scope, path: Path): Expr {
  const message = withoutAuthorizer(scope, scope.expression(path, { expected: [STRING], undeclared: AUTHORIZERS }));
  return internalCel(
    `@try(cel.bind(@message, message.trim(),
      @message.contains('\\n') || size(bytes(@message)) > ${MAX_MESSAGE_BYTES} ? '' : @message), '')`,
    { message },
  );
}

/** An annotation that errs denies, whatever the binding's actions are. */
export function lowerAuditAnnotations(scope: Scope, path: Path): Rule[] {
  return rulesAt(scope, path, ['Deny'], (item) => {
    const value = withoutAuthorizer(
      scope,
      scope.expression([...item, 'valueExpression'], { expected: [STRING, NULL] }),
    );
    return {
      type: 'annotate',
      key: stringAt(scope.document.value, [...item, 'key']) ?? '',
      value: internalCel(
        `cel.bind(@value, value, @value == null ? null : cel.bind(@trimmed, @value.trim(),
          size(@trimmed) > ${MAX_ANNOTATION_LENGTH} ? @trimmed.substring(0, ${MAX_ANNOTATION_LENGTH}) : @trimmed))`,
        { value },
      ),
    };
  });
}

function withoutAuthorizer(scope: Scope, expr: Expr): Expr {
  const missing = call('@fail', constant('Kubernetes gives no authorizer to messages and audit annotations'));
  return scope.rebound(expr, Object.fromEntries(AUTHORIZERS.map((name) => [name, missing])));
}
