// Other objects in the cluster, or in the files that stand for it, and the old one as it would be.
import type { ObjectType } from '../facts.js';
import { map, overload, string, type Parameter } from './overloads.js';
import { Data, Optional, type HostLibrary } from './values.js';

/** A map with an `apiVersion`, and a `kind` or a `resource`. */
const objectType: Parameter<ObjectType> = (value) => {
  const [apiVersion, kind, resource] = ['apiVersion', 'kind', 'resource'].map((key) =>
    string(map(value)?.get(key) ?? null),
  );
  if (apiVersion === undefined) return undefined;
  return kind !== undefined ? { apiVersion, kind } : resource !== undefined ? { apiVersion, resource } : undefined;
};

export const lookups: HostLibrary = {
  lookup: overload([string, string, string, string], (apiVersion, kind, namespace, name, context) => {
    // No object has an empty name, and a cluster would answer with the whole collection.
    const object = name === '' ? null : context.ask({ type: 'object', apiVersion, kind, namespace, name });
    return new Optional(object === null ? undefined : new Data(object));
  }),
  lookupAll: overload(
    [string, string, string],
    (apiVersion, kind, namespace, context) => new Data(context.ask({ type: 'list', apiVersion, kind, namespace })),
  ),
  mutatedOldObject: overload([], (context) => new Data(context.mutatedOldObject())),
  '@object': overload([objectType, string, string], (type, namespace, name, context) =>
    name === '' ? null : new Data(context.ask({ type: 'object', ...type, namespace, name })),
  ),
  '@objects': overload(
    [objectType, string],
    (type, namespace, context) => new Data(context.ask({ type: 'list', ...type, namespace })),
  ),
};
