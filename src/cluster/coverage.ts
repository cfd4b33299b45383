// Which requests the API server must send us, and that as a webhook's rules.
import type { Reach } from '../formats/rules.js';
import { resourceOf } from '../kubernetes/resources.js';
import type { ServedType } from './discovery.js';

/** One kind of request. Any part but the operation may be a wildcard, and `resource` may name a subresource. */
export interface Route {
  group: string;
  version: string;
  resource: string;
  operation: string;
}

/** Sorted and without repeats, so that equal coverages are equal values. */
export interface Coverage {
  routes: Route[];
  /** Undefined means all of them. */
  namespaces?: string[];
}

export interface WebhookRule {
  apiGroups: string[];
  apiVersions: string[];
  resources: string[];
  operations: string[];
  scope: string;
}

type Target = Omit<Route, 'operation'>;

const OPERATIONS = ['CONNECT', 'CREATE', 'DELETE', 'UPDATE'];
const NAMESPACE_NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

export function coverageOf(reaches: readonly Reach[], served: readonly ServedType[]): Coverage {
  const distinct = new Map(reaches.map((reach) => [JSON.stringify(reach), reach]));
  return union(
    [...distinct.values()].map((reach) => ({
      routes: targetsOf(reach, served)
        // The API server would refuse the whole configuration for one empty name.
        .filter(({ version, resource }) => version && resource)
        .flatMap((target) => (reach.operations ?? OPERATIONS).map((operation) => routeOf(target, operation, reach))),
      namespaces: reach.namespaces?.every((name) => NAMESPACE_NAME.test(name)) ? reach.namespaces : undefined,
    })),
  );
}

export function union(coverages: readonly Coverage[]): Coverage {
  const used = coverages.filter(({ routes }) => routes.length > 0);
  const byKey = new Map(used.flatMap(({ routes }) => routes).map((route) => [keyOf(route), route]));
  const routes = [...byKey].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, route]) => route);
  if (used.some(({ namespaces }) => !namespaces)) return { routes };
  return { routes, namespaces: [...new Set(used.flatMap(({ namespaces = [] }) => namespaces))].sort() };
}

export function includes(wide: Coverage, narrow: Coverage): boolean {
  if (narrow.routes.length === 0) return true;
  const keys = new Set(wide.routes.map(keyOf));
  const { namespaces } = wide;
  if (namespaces && !narrow.namespaces?.every((name) => namespaces.includes(name))) return false;
  return narrow.routes.every((route) => keys.has(keyOf(route)));
}

export function routesOf(rules: readonly WebhookRule[]): Route[] {
  return rules.flatMap((rule) => {
    const operations = rule.operations.includes('*') ? OPERATIONS : rule.operations;
    return expand(rule).flatMap((target) => operations.map((operation) => ({ ...target, operation })));
  });
}

export function rulesOf({ routes }: Coverage): WebhookRule[] {
  const targets = new Map<string, Target & { operations: string[] }>();
  for (const { operation, ...target } of routes) {
    const key = JSON.stringify([target.group, target.version, target.resource]);
    targets.set(key, { ...target, operations: [...(targets.get(key)?.operations ?? []), operation] });
  }
  const rules = new Map<string, WebhookRule>();
  for (const { group, version, resource, operations } of targets.values()) {
    // The API server refuses a wildcard beside a name that it covers, so each wildcard gets a rule of its own.
    const key = JSON.stringify([group, version, operations, resource.includes('*') && resource]);
    const resources = [...(rules.get(key)?.resources ?? []), resource];
    rules.set(key, { apiGroups: [group], apiVersions: [version], resources, operations, scope: '*' });
  }
  return [...rules.values()];
}

/** A CONNECT, such as an exec, always goes to a subresource. */
function routeOf(target: Target, operation: string, { resources }: Reach): Route {
  const isAnyConnect = operation === 'CONNECT' && target.resource === '*' && !resources;
  return { ...target, operation, ...(isAnyConnect && { resource: '*/*' }) };
}

function keyOf({ group, version, resource, operation }: Route): string {
  return JSON.stringify([group, version, resource, operation]);
}

function expand({ apiGroups, apiVersions, resources }: Omit<WebhookRule, 'operations' | 'scope'>): Target[] {
  return apiGroups.flatMap((group) =>
    apiVersions.flatMap((version) => resources.map((resource) => ({ group, version, resource }))),
  );
}

/** Both fields bound the requests, so either will do, and the one without wildcards is the narrower. */
function targetsOf({ kinds, resources }: Reach, served: readonly ServedType[]): Target[] {
  const named = resources?.flatMap(expand);
  const byKind = (kinds ?? [{ group: '*', kind: '*' }]).flatMap(({ group, kind }) =>
    kind === '*' ? everythingIn(group) : carriersOf(group, kind, served),
  );
  const ofKinds = (withStatus: boolean): Target[] =>
    byKind.filter(({ resource }) => withStatus || !resource.endsWith('/status'));
  if (!named) return ofKinds(false);
  if (!kinds || kinds.some(({ kind }) => kind === '*')) return named;
  return named.flatMap((target) =>
    target.resource.startsWith('*') ? ofKinds(true).filter((carrier) => admits(target, carrier)) : [target],
  );
}

function admits(pattern: Target, { group, resource }: Target): boolean {
  const [, wanted = ''] = pattern.resource.split('/');
  const [, subresource = ''] = resource.split('/');
  return [group, '*'].includes(pattern.group) && [subresource, '*'].includes(wanted);
}

/** `*` takes in no subresource, and two of them change a pod's spec. */
function everythingIn(group: string): Target[] {
  const podEdits = ['', '*'].includes(group) ? ['pods/ephemeralcontainers', 'pods/resize'] : [];
  return [
    { group, version: '*', resource: '*' },
    ...podEdits.map((resource) => ({ group: '', version: '*', resource })),
  ];
}

/**
 * A Pod also arrives through `pods/ephemeralcontainers`, and a Binding through `bindings` and `pods/binding`.
 * Discovery lists `pods/log` as a Pod too, but that is only ever read.
 */
function carriersOf(group: string, kind: string, served: readonly ServedType[]): Target[] {
  const isWanted = (found: { group: string; kind: string }): boolean =>
    [found.group, '*'].includes(group) && found.kind === kind;
  const carriers = served.flatMap((type) =>
    [
      ...(isWanted(type) ? [type.resource] : []),
      ...type.subresources
        .filter((sub) => isWanted(sub) && sub.name !== 'log')
        .map(({ name }) => `${type.resource}/${name}`),
    ].map((resource) => ({ group: type.group, version: '*', resource })),
  );
  if (carriers.length > 0) return carriers;
  // The usual plural guards a kind from the moment that its CRD is installed. Discovery then corrects it.
  return [{ group, version: '*', resource: resourceOf(group ? `${group}/v1` : 'v1', kind).resource }];
}
