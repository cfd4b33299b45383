// Other objects in the cluster, or in the files that stand for it.
import { overload, string } from './overloads.js';
import { Data, Optional, type HostLibrary } from './values.js';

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
};
