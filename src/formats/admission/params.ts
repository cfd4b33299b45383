// `paramKind` and `paramRef`: the objects that a binding hands to its policy.
import type { Expr } from '../../cel/ast.js';
import { call, constant } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import { setKey, stringAt, type JsonObject } from '../../documents/json.js';
import { objectAt } from '../../kubernetes/fields.js';
import { parseApiVersion, resourceOf, type ResourceType } from '../../kubernetes/resources.js';
import { matchesSelector } from '../../kubernetes/selectors.js';
import { storedForm } from '../../kubernetes/stored-form.js';
import { requestNamespace } from './roots.js';
import type { ParamKind, ParamRef } from './spec.js';

const NO_NAMESPACE = 'cannot use namespaced paramRef in policy binding that matches cluster-scoped resources';

/** A list of the parameter objects. Those among `objects` are constants, and only without one is a fact asked for. */
export function lowerParams(
  kind: ParamKind,
  ref: ParamRef,
  objects: readonly JsonObject[],
  customTypes: readonly ResourceType[],
): Expr {
  const type = resourceOf(kind.apiVersion, kind.kind, customTypes);
  if (ref.namespace && !type.namespaced && !type.guessed) {
    return misconfigured('paramRef.namespace must not be provided for a cluster-scoped `paramKind`');
  }
  const given = objects.filter((object) => isReferred(object, type, ref)).map(storedForm);
  const namespaceOf = (object: JsonObject): string => stringAt(object, ['metadata', 'namespace']) ?? '';
  // An object that names no namespace could be applied to any.
  const givenIn = (namespace: string): JsonObject[] =>
    given.filter((object) => ['', namespace].includes(namespaceOf(object)));
  const orFacts = (found: JsonObject[], namespace: Expr): Expr =>
    found.length > 0 ? constant(found) : fromFacts(kind, ref, namespace);

  if (ref.namespace) return orFacts(givenIn(ref.namespace), constant(ref.namespace));
  const namespaces = new Set(given.map(namespaceOf).filter(Boolean));
  if (!type.namespaced && !(type.guessed && namespaces.size > 0)) return orFacts(given, constant(''));

  const namespace = requestNamespace();
  const elsewhere = orFacts(givenIn(''), namespace);
  // Without a definition nothing says that the kind is namespaced, except its objects.
  const mayBeClusterScoped = type.guessed && namespaces.size === 0;
  if (mayBeClusterScoped && given.length > 0) return elsewhere;
  const table: JsonObject = {};
  for (const name of namespaces) setKey(table, name, givenIn(name));
  return internalCel(
    mayBeClusterScoped
      ? `cel.bind(@found, elsewhere, namespace == '' && @found.exists(@one, has(@one.metadata.namespace)) ? failure : @found)`
      : `namespace == '' ? failure : namespace in table ? table[namespace] : elsewhere`,
    { namespace, elsewhere, table: constant(table), failure: misconfigured(NO_NAMESPACE) },
  );
}

function isReferred(object: JsonObject, type: ResourceType, ref: ParamRef): boolean {
  if (object.kind !== type.kind || parseApiVersion(stringAt(object, ['apiVersion']) ?? '').group !== type.group)
    return false;
  if (ref.name) return stringAt(object, ['metadata', 'name']) === ref.name;
  return matchesSelector(ref.selector, objectAt(object, ['metadata', 'labels']));
}

function fromFacts({ apiVersion, kind }: ParamKind, ref: ParamRef, namespace: Expr): Expr {
  const found = internalCel(
    ref.name
      ? '[?lookup(apiVersion, kind, namespace, name)]'
      : `lookupAll(apiVersion, kind, namespace).filter(@one, selector.selects(@at(@one, ['metadata', 'labels']).orValue(null)))`,
    {
      apiVersion: constant(apiVersion),
      kind: constant(kind),
      namespace,
      name: constant(ref.name ?? ''),
      selector: constant(ref.selector ?? {}),
    },
  );
  if (ref.parameterNotFoundAction === 'Allow') return found;
  const failure = misconfigured('no params found for policy binding with `Deny` parameterNotFoundAction');
  return internalCel('cel.bind(@params, found, size(@params) > 0 ? @params : failure)', { found, failure });
}

function misconfigured(cause: string): Expr {
  return call('@fail', constant(`failed to configure binding: ${cause}`));
}
