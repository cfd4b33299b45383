// `mutations`: ApplyConfiguration and JSONPatch.
import type { Expr } from '../../cel/ast.js';
import { call, constant } from '../../cel/build.js';
import { declare, jsonPatchFunctions, kubernetesFunctions } from '../../cel/declarations/index.js';
import { DYN, listType, objectType, STRING, type CelType } from '../../cel/types.js';
import { mapChildren } from '../../cel/walk.js';
import { stringAt, valueAt, type Path } from '../../documents/json.js';
import type { Action, Rule } from '../rules.js';
import type { Scope } from './scope.js';
import { rulesAt } from './validations.js';

const JSON_PATCH = objectType('JSONPatch', { op: STRING, path: STRING, from: STRING, value: DYN });

function partialObject(name: string): CelType {
  return objectType(name, { get: () => DYN, keys: () => [] });
}

/** The types of `JSONPatch{…}`, `Object{…}` and `Object.spec{…}`. */
function patchType(name: string): CelType | undefined {
  if (name === 'JSONPatch') return JSON_PATCH;
  return name === 'Object' || name.startsWith('Object.') ? partialObject(name) : undefined;
}

/** A rule for each mutation, so that each sees the object as the one before left it. */
export function lowerMutations(scope: Scope, path: Path, actions: Action[]): Rule[] {
  const { document } = scope;
  const functions = declare(scope.dialect.environment?.functions ?? kubernetesFunctions, jsonPatchFunctions);
  return rulesAt(scope, path, actions, (item) => {
    const type = stringAt(document.value, [...item, 'patchType']);
    const [strategy, other] =
      type === 'JSONPatch'
        ? (['jsonPatch', 'applyConfiguration'] as const)
        : (['applyConfiguration', 'jsonPatch'] as const);
    if (!valueAt(document.value, [...item, strategy]) || valueAt(document.value, [...item, other])) {
      const message = `a mutation of type ${type} has \`${strategy}\` and no \`${other}\``;
      scope.report({ severity: 'error', message, position: document.locate([...item, 'patchType']) });
      return { type: 'mutate', changes: [] };
    }
    const source = [...item, strategy, 'expression'];
    const expected = [strategy === 'jsonPatch' ? listType(JSON_PATCH) : partialObject('Object')];
    const value = scope.expression(source, { expected, environment: { functions, messageType: patchType } });
    return { type: 'mutate', changes: [{ strategy, value: withNamesChecked(value, undefined, scope, source) }] };
  });
}

/** Kubernetes accepts `Object{spec: Object.status{}}`, and fails each request that evaluates it. */
function withNamesChecked(expr: Expr, required: string | undefined, scope: Scope, source: Path): Expr {
  if (expr.kind !== 'message' || expr.typeName === 'JSONPatch') {
    const holdsValue = (child: Expr): boolean =>
      expr.kind === 'list' ||
      expr.kind === 'map' ||
      (expr.kind === 'comprehension' && child === expr.body) ||
      (expr.kind === 'call' && expr.name === '_?_:_' && child !== expr.args[0]);
    return mapChildren(expr, (child) =>
      withNamesChecked(child, holdsValue(child) ? required : undefined, scope, source),
    );
  }
  if (required !== undefined && required !== expr.typeName) {
    const message = `the type here has to be named ${required}, not ${expr.typeName}`;
    const position = scope.document.locate(source, { offset: expr.offset });
    scope.report({
      severity: 'warning',
      message,
      position,
      help: 'as in Kubernetes, the mutation fails when it gets here',
    });
    return call('@fail', constant(message));
  }
  const fields = expr.fields.map((field) => ({
    ...field,
    value: withNamesChecked(field.value, `${expr.typeName}.${field.name}`, scope, source),
  }));
  return { ...expr, fields };
}
