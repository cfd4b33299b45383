import { didYouMean } from '../../../documents/diagnostic.js';
import type { JsonObject } from '../../../documents/json.js';
import { admissionRequest } from '../../../kubernetes/requests.js';
import { builtInTypes, resourceOf, apiVersionOf } from '../../../kubernetes/resources.js';

/**
 * A suggestion, if a case's `resource` misspells one of Kubernetes' own. No policy would match the request, so a case
 * that expects it to be allowed could never fail.
 */
export function resourceSlip(written: string, object: JsonObject): string | undefined {
  const { kind, resource, subResource } = admissionRequest({ object, resource: written, user: {} });
  const types = builtInTypes().filter(({ group }) => group === resource.group);
  const known = types.filter((type) => type.resource === resource.resource);
  if (known.length > 0) {
    const subresources = known.flatMap((type) => Object.keys(type.subresources));
    return !subResource || subresources.includes(subResource) ? undefined : didYouMean(subResource, subresources);
  }
  // The plural of a custom kind is whatever its definition says.
  if (resourceOf(apiVersionOf(kind), kind.kind).guessed) return undefined;
  return didYouMean(
    resource.resource,
    types.map((type) => type.resource),
  );
}
