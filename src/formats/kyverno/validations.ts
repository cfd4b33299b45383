// A policy's `validations`. Kyverno stops at the first that fails, so a later one may rely on those before it.
// Here every failure is reported, but not an error that follows one.
import type { Expr } from '../../cel/ast.js';
import { anyOf, call } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import { BOOL, STRING } from '../../cel/types.js';
import { stringAt } from '../../documents/json.js';
import type { Scope } from '../admission/scope.js';
import { lowerAuditAnnotations, rulesAt } from '../admission/validations.js';
import type { Action, Rule } from '../rules.js';

export function validationRules(scope: Scope, actions: Action[]): Rule[] {
  let failedBefore: Expr | undefined;
  const validations = rulesAt(scope, ['spec', 'validations'], actions, (item) => {
    const index = item.at(-1);
    const text = (field: string): string => stringAt(scope.document.value, [...item, field])?.trim() ?? '';
    const holds = scope.define(`@holds${index}`, scope.expression([...item, 'expression'], { expected: [BOOL] }));
    const test = failedBefore ? internalCel('@try(holds, holds || failedBefore)', { holds, failedBefore }) : holds;
    failedBefore = scope.define(`@failed${index}`, anyOf([...(failedBefore ? [failedBefore] : []), call('!_', holds)]));
    const computed =
      text('messageExpression') && scope.expression([...item, 'messageExpression'], { expected: [STRING] });
    return {
      type: 'validate',
      test,
      message: text('message') || `CEL expression validation failed at index ${index}`,
      ...(computed && { messageExpression: internalCel(`@try(computed.trim(), '')`, { computed }) }),
      ...(text('reason') && { reason: text('reason') }),
    };
  });
  const annotations = lowerAuditAnnotations(scope, ['spec', 'auditAnnotations']);
  return [...validations, ...annotations.map((rule) => ({ ...rule, actions }))];
}
