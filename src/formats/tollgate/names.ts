// The names and functions that expressions have beyond plain CEL, and what each is lowered to.
import type { Call, Expr } from '../../cel/ast.js';
import { call, constant, identifier } from '../../cel/build.js';
import { declare, tollgateFunctions, type Declarations } from '../../cel/declarations/index.js';
import { internalCel, type Problem } from '../../cel/expression.js';
import {
  AUTHORIZER,
  BOOL,
  DYN,
  listType,
  mapType,
  objectType,
  RESOURCE_CHECK,
  STRING,
  type CelType,
} from '../../cel/types.js';
import { qualifiedName } from '../../cel/walk.js';
import { celTypeOf } from '../../kubernetes/cel-types.js';
import type { Definition } from '../rules.js';
import { isProblem, parseJsonPath } from './json-path.js';
import { containers, currentPod, oldPod, subjectOf } from './pods.js';
import { metadataMap, requestText, userGroups, username } from './request.js';

/** An expression that reads one of these makes its rule run for each pod. */
export const POD_NAMES = ['pod', 'oldPod', 'containers'];

export function podType(): CelType {
  return objectType('Pod', {
    metadata: celTypeOf('ObjectMeta'),
    spec: celTypeOf('PodSpec'),
    serviceAccountName: STRING,
  });
}

function requestType(): CelType {
  const kind = objectType('GroupVersionKind', { group: STRING, version: STRING, kind: STRING });
  const resource = objectType('GroupVersionResource', { group: STRING, version: STRING, resource: STRING });
  const extra = mapType(STRING, listType(STRING));
  return objectType('AdmissionRequest', {
    ...{ kind, resource, subResource: STRING, requestKind: kind, requestResource: resource },
    ...{ requestSubResource: STRING, uid: STRING, name: STRING, namespace: STRING, operation: STRING },
    userInfo: objectType('UserInfo', { username: STRING, uid: STRING, groups: listType(STRING), extra }),
    dryRun: BOOL,
    options: DYN,
    object: DYN,
    oldObject: DYN,
  });
}

let types: Readonly<Record<string, CelType>> | undefined;

export function globalTypes(): Readonly<Record<string, CelType>> {
  return (types ??= {
    object: DYN,
    oldObject: DYN,
    request: requestType(),
    namespaceObject: DYN,
    authorizer: AUTHORIZER,
    'authorizer.requestResource': RESOURCE_CHECK,
    subject: DYN,
    labels: mapType(STRING, STRING),
    annotations: mapType(STRING, STRING),
    oldLabels: mapType(STRING, STRING),
    oldAnnotations: mapType(STRING, STRING),
    pod: podType(),
    oldPod: podType(),
    containers: listType(celTypeOf('Container')),
  });
}

const SHARED: Readonly<Record<string, string>> = {
  request: '@request',
  item: '@item',
  namespaceObject: '@tollgateNamespace',
  authorizer: '@tollgateAuthorizer',
  'authorizer.requestResource': '@tollgateRequestResource',
};

/** The rest are roots, or definitions of the group under their own names. */
export function lowerName(name: string): Expr {
  return name === 'pod' ? currentPod() : identifier(SHARED[name] ?? name);
}

/** A field of the request that reads as empty where the API server leaves it out. */
export function lowerRequestField(path: string): Expr | undefined {
  if (path === 'request.object' || path === 'request.oldObject') return identifier(path.slice('request.'.length));
  if (path === 'request.userInfo.username') return username();
  if (path === 'request.userInfo.groups') return userGroups();
  return /^request\.(name|namespace|subResource|requestSubResource)$/.test(path)
    ? requestText(path.slice('request.'.length))
    : undefined;
}

/** A comparison of `request.operation` with what it never is would switch a rule off in silence. */
export function checkOperations({ name, args }: Call, report: (problem: Problem) => void): void {
  if (!['_==_', '_!=_', '@in'].includes(name) || !args.some((arg) => qualifiedName(arg) === 'request.operation'))
    return;
  for (const arg of args.flatMap((arg) => (arg.kind === 'list' ? arg.elements.map(({ value }) => value) : [arg]))) {
    if (arg.kind !== 'literal' || arg.literal.type !== 'string') continue;
    const { value } = arg.literal;
    if (/^(CREATE|UPDATE|DELETE|CONNECT)$/.test(value)) continue;
    const help = 'it is `CREATE`, `UPDATE`, `DELETE` or `CONNECT`; a patch is an `UPDATE`';
    report({ offset: arg.offset, message: `the operation is never \`${value}\``, help });
  }
}

export function subjectDefinitions(reads: ReadonlySet<string>, perPod: boolean): Definition[] {
  const oldSubject = (): Expr => (perPod ? oldPod() : identifier('oldObject'));
  const values: Record<string, () => Expr> = {
    subject: () => subjectOf(perPod),
    labels: () => metadataMap(subjectOf(perPod), 'labels'),
    annotations: () => metadataMap(subjectOf(perPod), 'annotations'),
    oldLabels: () => metadataMap(oldSubject(), 'labels'),
    oldAnnotations: () => metadataMap(oldSubject(), 'annotations'),
    oldPod,
    containers,
  };
  return Object.entries(values).flatMap(([name, value]) => (reads.has(name) ? [{ name, value: value() }] : []));
}

let functions: Declarations | undefined;

export function languageFunctions(): Declarations {
  return (functions ??= declare(tollgateFunctions, {
    jsonPath: '(dyn, string) -> list(dyn)',
    requestedBy: '(list(string)) -> bool',
    authorizerOf: '(dyn) -> Authorizer',
  }));
}

/** Expands a call whose arguments are already lowered, if it is one that the module does not have. */
export function lowerCall(
  { name, args, offset }: Call & { offset: number },
  report: (problem: Problem) => void,
): Expr | undefined {
  const [first, second] = args;
  if (!first) return undefined;
  if (name === 'authorizerOf') return call('@authorizer', first);
  if (name === 'requestedBy') {
    // Where there is no author, as in an audit, nobody is on the list.
    const source = '@try(user.matchesGlob(@names) || groups.exists(@group, @group.matchesGlob(@names)), false)';
    const body = internalCel(source, { user: username(), groups: userGroups() });
    return { kind: 'bind', name: '@names', value: first, body, offset: 0 };
  }
  if (name !== 'jsonPath' || !second) return undefined;
  const text =
    second.kind === 'literal' && second.literal.type === 'string'
      ? second.literal.value
      : second.kind === 'constant' && second.value;
  const steps = typeof text === 'string' ? parseJsonPath(text) : undefined;
  if (steps && !isProblem(steps)) return call('@select', first, constant(steps));
  const problem = steps ?? {
    message: 'the path must be known at load',
    help: 'write it out, or take it from `params`',
  };
  report({ ...problem, offset });
  return first;
}
