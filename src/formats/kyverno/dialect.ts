// How Kyverno's expressions differ from those of Kubernetes' own policies.
import { identifier } from '../../cel/build.js';
import { DYN, objectType, type CelType } from '../../cel/types.js';
import { admissionRoots, type Root } from '../admission/roots.js';
import type { Dialect } from '../admission/scope.js';
import { kyvernoFunctions } from './functions.js';

const OBJECTS = ['object', 'oldObject'];

/** Kyverno's `request` also has the two objects. */
function requestRoots(): Record<string, Root> {
  const { request } = admissionRoots();
  const fields = request?.type.fields;
  const get = (name: string): CelType | undefined => (OBJECTS.includes(name) ? DYN : fields?.get(name));
  return {
    request: { ...request, type: objectType('request', { get, keys: () => [...(fields?.keys() ?? []), ...OBJECTS] }) },
    ...Object.fromEntries(OBJECTS.map((name) => [`request.${name}`, { type: DYN, value: identifier(name) }])),
  };
}

export function kyvernoDialect(namespace: string | undefined, roots: Readonly<Record<string, Root>> = {}): Dialect {
  const { functions, translate } = kyvernoFunctions(namespace);
  return {
    roots: { ...requestRoots(), ...roots },
    environment: { functions, celBind: true, mixedLiterals: true, objectsAreMaps: true },
    lenient: true,
    translate,
  };
}
