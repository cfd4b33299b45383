// A policy's `mutations`. Kyverno makes all of them or none. Each sees the object as the one before left it, but a
// variable keeps the value that it had when it was first read. So they are one rule, which works out those drafts.
import type { Expr } from '../../cel/ast.js';
import { call, constant } from '../../cel/build.js';
import { freeNames } from '../../cel/walk.js';
import { lowerMutations } from '../admission/mutations.js';
import type { Scope } from '../admission/scope.js';
import { lowerAuditAnnotations } from '../admission/validations.js';
import type { Change, Condition, Rule } from '../rules.js';
import { SENT_OBJECT, type Coverage } from './controllers.js';
import type { PolicySpec } from './spec.js';

/** `conditions` are the policy's, which read their variables before anything has changed. */
export function mutationRules(scope: Scope, conditions: readonly Condition[], coverage: Coverage | undefined): Rule[] {
  const { document } = scope;
  const { evaluation } = document.value.spec as unknown as PolicySpec;
  const target = coverage?.template;

  let draft = SENT_OBJECT;
  const read = new Set(conditions.flatMap(({ test }) => scope.neededBy(freeNames(test))));
  /** The expression, and the variables that it is the first to read, see the draft. */
  const onDraft = (expr: Expr): Expr => {
    const value = coverage?.viewOf(draft) ?? draft;
    const bound = (body: Expr): Expr =>
      draft !== SENT_OBJECT && freeNames(body).has('object')
        ? { kind: 'bind', name: 'object', value, body, offset: 0 }
        : body;
    for (const definition of scope.neededBy(freeNames(expr))) {
      if (definition.name.startsWith('variables.') && !read.has(definition)) definition.value = bound(definition.value);
      read.add(definition);
    }
    return bound(expr);
  };

  const changes = lowerMutations(scope, ['spec', 'mutations'], [])
    .flatMap(({ body }) => (body.type === 'mutate' ? body.changes : []))
    .map((written, index): Change => {
      const isUnguarded = written.strategy === 'applyConfiguration' && evaluation?.useServerSideApply;
      const strategy = isUnguarded ? 'serverSideApply' : written.strategy;
      const value = scope.define(`@change${index}`, onDraft(written.value));
      draft = scope.define(
        `@draft${index}`,
        call('@changed', draft, constant(strategy), value, target ?? constant([])),
      );
      return { strategy, value, target };
    });
  const annotations = lowerAuditAnnotations(scope, ['spec', 'auditAnnotations']).map((rule) =>
    rule.body.type === 'annotate' ? { ...rule, body: { ...rule.body, value: onDraft(rule.body.value) } } : rule,
  );
  const position = document.locate(['spec', 'mutations'], { key: true });
  // Annotations go first, or they would make their drafts from an object that has changed already.
  return [
    ...annotations,
    {
      name: 'mutations',
      position,
      actions: ['Deny'],
      conditions: [],
      definitions: [],
      body: { type: 'mutate', changes },
    },
  ];
}
