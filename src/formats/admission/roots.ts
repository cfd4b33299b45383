// The variables that Kubernetes gives to the expressions of an admission policy.
import type { Expr } from '../../cel/ast.js';
import { identifier } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import {
  AUTHORIZER,
  BOOL,
  DYN,
  INT,
  listType,
  mapType,
  objectType,
  RESOURCE_CHECK,
  STRING,
  TIMESTAMP,
  type CelType,
} from '../../cel/types.js';

export interface Root {
  type: CelType;
  /** Absent when the rule model, or the caller's own definition, gives the value. */
  value?: Expr;
}

const strings = (...names: string[]): Record<string, CelType> =>
  Object.fromEntries(names.map((name) => [name, STRING]));

function requestType(): CelType {
  const kind = objectType('GroupVersionKind', strings('group', 'version', 'kind'));
  const resource = objectType('GroupVersionResource', strings('group', 'version', 'resource'));
  const groups = listType(STRING);
  return objectType('request', {
    ...strings('name', 'namespace', 'operation', 'subResource', 'requestSubResource'),
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    userInfo: objectType('request.userInfo', { ...strings('username', 'uid'), groups, extra: mapType(STRING, groups) }),
    dryRun: BOOL,
    options: DYN,
  });
}

function namespaceType(): CelType {
  const finalizers = listType(STRING);
  const condition = objectType('NamespaceCondition', {
    ...strings('status', 'type', 'message', 'reason'),
    lastTransitionTime: TIMESTAMP,
  });
  return objectType('namespaceObject', {
    metadata: objectType('namespaceObject.metadata', {
      ...strings('name', 'generateName', 'namespace', 'UID', 'resourceVersion'),
      labels: mapType(STRING, STRING),
      annotations: mapType(STRING, STRING),
      creationTimestamp: TIMESTAMP,
      deletionTimestamp: TIMESTAMP,
      deletionGracePeriodSeconds: INT,
      generation: INT,
      finalizers,
    }),
    spec: objectType('namespaceObject.spec', { finalizers }),
    status: objectType('namespaceObject.status', { conditions: listType(condition), phase: STRING }),
  });
}

export function requestNamespace(): Expr {
  return internalCel(`@request.?namespace.orValue('')`);
}

/** The request's Namespace. That it does not exist is an error. */
export function storedNamespace(): Expr {
  return internalCel(
    `cel.bind(@found, lookup('v1', 'Namespace', '', @request.namespace),
      @found.hasValue() ? @found.value() : @fail('namespaces "' + @request.namespace + '" not found'))`,
  );
}

let roots: Readonly<Record<string, Root>> | undefined;

export function admissionRoots(): Readonly<Record<string, Root>> {
  const holes = { namespace: requestNamespace(), stored: storedNamespace() };
  return (roots ??= {
    object: { type: DYN },
    oldObject: { type: DYN },
    request: { type: requestType(), value: identifier('@request') },
    namespaceObject: {
      type: namespaceType(),
      value: internalCel(
        `namespace == '' || @request.kind.kind == 'Namespace' && @request.kind.group == '' ? null : stored`,
        holes,
      ),
    },
    authorizer: { type: AUTHORIZER, value: internalCel('@authorizer(@request.userInfo)') },
    'authorizer.requestResource': {
      type: RESOURCE_CHECK,
      value: internalCel(
        `@requestResource(@request.userInfo, @request.resource, @request.?subResource.orValue(''), namespace, @request.?name.orValue(''))`,
        holes,
      ),
    },
  });
}
