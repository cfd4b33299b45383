// Lowers `mutate`. A pod's metadata and spec may lie anywhere in the object, so each is changed at its own path.
import type { Expr } from '../../cel/ast.js';
import { balanced, constant, list } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import { DYN, objectType, type CelType } from '../../cel/types.js';
import { isObject, type Json } from '../../documents/json.js';
import { celTypeOf } from '../../kubernetes/cel-types.js';
import type { Steps } from '../../kubernetes/workloads.js';
import type { Change } from '../rules.js';
import type { Field } from './field.js';
import { readJsonPath } from './json-path.js';
import { podOverlays, podPath } from './pods.js';
import type { Scope } from './scope.js';
import { checkPartial, typeAt } from './shapes.js';
import type { MutationSpec } from './specs.js';
import { hasTemplate, lowerData, lowerText, partsOf } from './template.js';

/** What the changes are relative to. */
type Base = { type: CelType } & ({ isPod: true } | { isPod: false; path?: Expr });
type Pending = (base: Base) => Change[];

const POD_PARTS = ['metadata', 'spec'] as const;

/** The expressions are checked at once. The changes are made later, when it is known whether the subject is a pod. */
export function lowerMutation(field: Field<MutationSpec>, scope: Scope): (perPod: boolean, item: CelType) => Change[] {
  const [patch, remove] = [field.get('patch'), field.get('remove')];
  const pending: Pending[] = [
    ...(['set', 'default', 'append'] as const).flatMap((strategy) => {
      const partial = field.get(strategy);
      return partial ? [lowerMerge(strategy, partial, scope)] : [];
    }),
    ...(patch ? [lowerPatch(patch, scope)] : []),
    ...(remove ? [lowerRemovals(remove.items(), scope)] : []),
  ];
  if (pending.length === 0)
    field.error('`mutate` changes nothing', 'give it set, default, append, remove or patch', { key: true });
  return (perPod, item) => {
    const base = baseOf(field.value.target, perPod, item);
    const changes = pending.flatMap((change) => change(base));
    const isOfPod = perPod && field.value.target !== 'object';
    return isOfPod ? [{ strategy: 'overlay', value: podOverlays() }, ...changes] : changes;
  };
}

function baseOf(target: MutationSpec['target'], perPod: boolean, item: CelType): Base {
  if (target === 'item') {
    const path = internalCel(
      `cel.bind(path, @pathOf(@item), path != null ? path : @fail('the item is not part of the object'))`,
    );
    return { isPod: false, path, type: item };
  }
  const metadata = celTypeOf('ObjectMeta');
  if (perPod && target !== 'object')
    return { isPod: true, type: objectType('Pod', { metadata, spec: celTypeOf('PodSpec') }) };
  const fields = { get: (name: string) => (name === 'metadata' ? metadata : DYN), keys: () => [] };
  return { isPod: false, type: objectType('object', fields) };
}

/** A whole `{{ }}` that gives no value changes nothing. */
function lowerWhole(field: Field<Json>, scope: Scope, nothing: Json): Expr {
  if (typeof field.value === 'string' && !/^\{\{.*\}\}\n?$/s.test(field.value)) {
    field.error(`expected ${Array.isArray(nothing) ? 'a list' : 'a map'}, or one \`{{ }}\` that gives it`);
  }
  const { value, optional } = lowerData(field, scope);
  return optional ? internalCel('value.orValue(nothing)', { value, nothing: constant(nothing) }) : value;
}

function lowerMerge(strategy: 'set' | 'default' | 'append', field: Field<Json>, scope: Scope): Pending {
  const value = lowerWhole(field, scope, {});
  return (base) => {
    if (isObject(field.value)) checkPartial(field, base.type);
    if (!base.isPod) return [{ strategy, value, target: base.path }];
    return POD_PARTS.flatMap((part) => {
      const own = partOfPod(value, part);
      return own ? [{ strategy, value: own, target: podPath(part) }] : [];
    });
  };
}

function partOfPod(pod: Expr, part: 'metadata' | 'spec'): Expr | undefined {
  if (pod.kind === 'constant' && isObject(pod.value)) return pod.value[part] ? constant(pod.value[part]) : undefined;
  if (pod.kind === 'map' && pod.entries.every(({ key, optional }) => key.kind === 'constant' && !optional)) {
    return pod.entries.find(({ key }) => key.kind === 'constant' && key.value === part)?.value;
  }
  return internalCel(
    `cel.bind(@pod, pod, @pod.all(key, key in ['metadata', 'spec']) ? @pod[?part].orValue({})
      : @fail('a change to a pod has only metadata and spec'))`,
    { pod, part: constant(part) },
  );
}

function lowerRemovals(fields: readonly Field<string>[], scope: Scope): Pending {
  const paths = fields.flatMap((field) => {
    const steps = readJsonPath(field);
    return steps ? [{ field, steps, lowered: steps.map((step) => lowerStep(field, step, scope)) }] : [];
  });
  return (base) => {
    const found = paths.map(({ field, steps, lowered }) => {
      typeAt(base.type, steps, field);
      const part = POD_PARTS.find((name) => name === steps[0]);
      if (base.isPod ? steps.length < 2 || steps[0] === null : steps.length === 0 && !base.path) {
        field.error('this would remove the whole subject', 'name a field in it, or use `target: item`');
      }
      const start = base.isPod ? podPath(part ?? 'spec') : (base.path ?? constant([]));
      return internalCel('@paths(object, start + rest)', { start, rest: list(lowered.slice(base.isPod ? 1 : 0)) });
    });
    return [{ strategy: 'remove', value: balanced('_+_', found) ?? constant([]) }];
  };
}

/** A quoted key may be a template: `$.metadata.labels['{{ item }}']`. */
function lowerStep(field: Field<string>, step: Steps[number], scope: Scope): Expr {
  if (typeof step !== 'string' || !hasTemplate(step)) return constant(step);
  const start = Math.max(0, field.value.indexOf(step));
  const parts = partsOf(field, step).map((part) =>
    typeof part === 'string' ? part : { ...part, offset: start + part.offset },
  );
  return lowerText(field, parts, scope);
}

const pointerTo = (path: Expr): Expr =>
  internalCel(`path.map(step, '/' + string(step).replace('~', '~0').replace('/', '~1')).join('')`, { path });

function lowerPatch(field: Field<Json>, scope: Scope): Pending {
  const operations = lowerWhole(field, scope, []);
  if (Array.isArray(field.value)) field.items().forEach(checkOperation);
  return (base) => {
    if (!base.isPod) return [{ strategy: 'jsonPatch', value: operations, target: base.path }];
    const value = internalCel(
      `operations.map(operation, operation.transformMap(key, pointer, !(key in ['path', 'from']) ? pointer
        : (pointer + '/').startsWith('/spec/') ? spec + pointer.substring(5)
        : (pointer + '/').startsWith('/metadata/') ? metadata + pointer.substring(9)
        : @fail('a patch of a pod must stay within /metadata and /spec')))`,
      { operations, spec: pointerTo(podPath('spec')), metadata: pointerTo(podPath('metadata')) },
    );
    return [{ strategy: 'jsonPatch', value }];
  };
}

function checkOperation(operation: Field<Json>): void {
  if (!isObject(operation.value)) return;
  const { op } = operation.value;
  const needed = op === 'move' || op === 'copy' ? 'from' : op === 'remove' ? 'path' : 'value';
  if (!Object.hasOwn(operation.value, needed)) operation.error(`\`${op as string}\` needs \`${needed}\``);
  for (const key of ['path', 'from']) {
    const pointer = operation.child<string | undefined>(key);
    if (pointer.value === undefined || /^(\/|\{\{)/.test(pointer.value)) continue;
    pointer.error('a JSON Pointer starts with `/`', 'write it like `/metadata/labels/example.com~1team`');
  }
}
