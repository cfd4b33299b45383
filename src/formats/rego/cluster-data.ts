// What plain Rego reads from `data` beyond its own packages.
import { getKey, type JsonObject } from '../../documents/json.js';
import { apiVersionOf, builtInTypes } from '../../kubernetes/resources.js';
import type { Report } from '../format.js';
import { readingsOf, type Outline } from './outline.js';
import { reaches } from './packages.js';
import type { Collection } from './settings.js';

/**
 * The objects that are read as kube-mgmt copies them into OPA: `data.kubernetes.RESOURCE[namespace][name]`. Anything
 * else that nothing provides is reported, because a rule that reads it would quietly never fire.
 */
export function collectionsOf(outlines: readonly Outline[], data: JsonObject, report: Report): Collection[] {
  const collections = new Map<string, Collection>();
  const missing = new Set<string>();
  for (const { rest, position } of readingsOf(outlines, 'data')) {
    const [root, resource] = rest;
    if (typeof root !== 'string' || root === 'conftest' || getKey(data, root) !== undefined) continue;
    const type = root === 'kubernetes' ? builtInTypes().find((own) => own.resource === resource) : undefined;
    if (outlines.some((outline) => reaches(rest, outline.package) && (!type || outline.package.length > 1))) continue;
    if (type) {
      collections.set(type.resource, {
        apiVersion: apiVersionOf(type),
        kind: type.kind,
        namespaced: [root, type.resource, '$namespace', '$name'],
        clusterScoped: [root, type.resource, '$name'],
      });
      continue;
    }
    const name = ['data', root, ...(root === 'kubernetes' && typeof resource === 'string' ? [resource] : [])].join('.');
    if (missing.has(name)) continue;
    missing.add(name);
    const help = 'give the package that defines it too, or put the data in a data.json at the top of the folder';
    report({
      severity: 'warning',
      message: `nothing provides \`${name}\`, so it is undefined`,
      position: position(),
      help,
    });
  }
  return [...collections.values()];
}
