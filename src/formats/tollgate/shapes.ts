// Holds paths and partial objects against Kubernetes' types. The API server would drop a misspelt field in silence.
import { DYN, formatType, parameterOf, type CelType } from '../../cel/types.js';
import { didYouMean } from '../../documents/diagnostic.js';
import { isObject, type Json } from '../../documents/json.js';
import { fieldsOf } from '../../kubernetes/schema.js';
import type { Steps } from '../../kubernetes/workloads.js';
import type { Field } from './field.js';

function unknownField(name: string, owner: CelType): [message: string, help: string | undefined] {
  const isOfContainer = owner.name === 'Pod' && fieldsOf('Container').has(name);
  const hint =
    name === 'template'
      ? 'the subject is the pod itself, wherever the object keeps it'
      : isOfContainer
        ? 'to change a container, write `forEach: containers` and, under `mutate`, `target: item`'
        : undefined;
  return [`${owner.name} has no field \`${name}\``, hint ?? didYouMean(name, owner.fields?.keys() ?? [])];
}

/** The type of what the steps select. A mistake gives `dyn`, and is reported if there is a `field`. */
export function typeAt(root: CelType, steps: Steps, field?: Field<unknown>): CelType {
  let type = root;
  for (const step of steps) {
    if (type.kind === 'list' && typeof step === 'string') {
      field?.error(`a list has no field \`${step}\``, `write \`[*].${step}\` for that of every element`);
      return DYN;
    }
    if (type.kind === 'object' && typeof step === 'string' && !step.includes('{{')) {
      const inner = type.fields?.get(step);
      if (!inner) field?.error(...unknownField(step, type));
      type = inner ?? DYN;
    } else type = parameterOf(type, type.kind === 'map' ? 1 : 0);
  }
  return type;
}

export function checkPartial(field: Field<Json>, type: CelType): void {
  const { value } = field;
  if (type.kind === 'dyn' || value === null || (typeof value === 'string' && value.includes('{{'))) return;
  if (type.kind === 'list' && Array.isArray(value)) {
    for (const item of field.items()) checkPartial(item, parameterOf(type));
  } else if ((type.kind === 'object' || type.kind === 'map') && isObject(value)) {
    for (const [key, entry] of field.entries<Json>()) {
      const inner = type.fields && !key.includes('{{') ? type.fields.get(key) : parameterOf(type, 1);
      if (inner) checkPartial(entry, inner);
      else entry.error(...unknownField(key, type), { key: true });
    }
  } else if (!fitsScalar(value, type)) {
    const help = type.name === 'string' && typeof value !== 'object' ? 'put it in quotes' : undefined;
    field.error(`Kubernetes expects ${formatType(type)} here`, help);
  }
}

function fitsScalar(value: Json, { kind, name }: CelType): boolean {
  if (typeof value === 'string') return kind === 'opaque' || name === 'string' || name === 'bytes';
  if (typeof value === 'boolean') return name === 'bool';
  return typeof value !== 'object' && (name === 'int' || name === 'double');
}
