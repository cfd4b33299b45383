// Our entry in a webhook configuration. Every default is spelt out, so that it reads back as it was written.
import type { Phase } from '../formats/rules.js';
import { routesOf, rulesOf, union, type Coverage, type Route, type WebhookRule } from './coverage.js';

export interface WebhookSettings {
  /** Of both configurations, and of the Service. */
  name: string;
  /** The server's own. */
  namespace: string;
  /** Where the API server calls, in place of the Service. */
  url?: string;
  sparedNamespaces: readonly string[];
  timeoutSeconds: number;
}

/** What a replica requires of the API server. */
export interface Needs {
  coverage: Coverage;
  /** To be trusted, in PEM. */
  certificates: string[];
}

export interface WebhookEntry {
  name: string;
  failurePolicy?: string;
  clientConfig: { caBundle?: string };
  rules?: WebhookRule[];
  namespaceSelector?: { matchExpressions?: { key: string; operator: string; values?: string[] }[] };
}

const NAMESPACE_LABEL = 'kubernetes.io/metadata.name';
const BY_NODE = "request.userInfo.groups.exists(g, g in ['system:nodes', 'system:bootstrappers'])";

/** What a wildcard leaves out, since a cluster could not recover without it. A policy that names it still gets it. */
const VITAL: readonly { name: string; group: string; resources: string[]; operation?: string; when?: string }[] = [
  { name: 'leases', group: 'coordination.k8s.io', resources: ['leases'] },
  { name: 'token-reviews', group: 'authentication.k8s.io', resources: ['tokenreviews'] },
  { name: 'joining-nodes', group: '', resources: ['nodes'], when: BY_NODE },
  { name: 'node-certificates', group: 'certificates.k8s.io', resources: ['certificatesigningrequests'], when: BY_NODE },
  { name: 'policy-removal', group: 'tollgate.dev', resources: ['policies', 'workloads'], operation: 'DELETE' },
];

/** Empty when there is nothing to cover. */
export function entriesFor(phase: Phase, needs: Needs, settings: WebhookSettings): WebhookEntry[] {
  const { coverage, certificates } = needs;
  if (coverage.routes.length === 0) return [];
  const { name, namespace, url, timeoutSeconds } = settings;
  const spared = [...new Set(['kube-system', namespace, ...settings.sparedNamespaces])].sort();
  const entry = {
    name: `${phase}.tollgate.dev`,
    admissionReviewVersions: ['v1'],
    clientConfig: {
      ...(url
        ? { url: `${url.replace(/\/$/, '')}/${phase}` }
        : { service: { namespace, name, path: `/${phase}`, port: 443 } }),
      caBundle: Buffer.from([...new Set(certificates)].sort().join('')).toString('base64'),
    },
    rules: rulesOf(coverage),
    matchPolicy: 'Equivalent',
    namespaceSelector: {
      matchExpressions: [
        { key: NAMESPACE_LABEL, operator: 'NotIn', values: spared },
        ...(coverage.namespaces?.length ? [{ key: NAMESPACE_LABEL, operator: 'In', values: coverage.namespaces }] : []),
      ],
    },
    objectSelector: {},
    matchConditions: conditionsFor(coverage.routes, spared),
    failurePolicy: 'Fail',
    sideEffects: 'None',
    timeoutSeconds,
    ...(phase === 'mutate' && { reinvocationPolicy: 'IfNeeded' }),
  };
  return [entry];
}

/** The needs that some entries meet. One that fails open meets none. */
export function needsMetBy(entries: readonly WebhookEntry[], phase: Phase): Needs {
  const entry = entries.find(({ name }) => name === `${phase}.tollgate.dev`);
  const only = entry?.namespaceSelector?.matchExpressions?.find(
    ({ key, operator }) => key === NAMESPACE_LABEL && operator === 'In',
  );
  const routes = entry?.failurePolicy === 'Fail' ? routesOf(entry.rules ?? []) : [];
  return {
    coverage: union([{ routes, namespaces: only?.values }]),
    certificates: certificatesIn(Buffer.from(entry?.clientConfig.caBundle ?? '', 'base64').toString()),
  };
}

/** Each certificate of a PEM text, in one spelling. */
export function certificatesIn(pem: string): string[] {
  return [...pem.matchAll(/-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g)].map(([, body = '']) => {
    const lines = body.replace(/\s/g, '').replace(/.{1,64}/g, '$&\n');
    return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
  });
}

function conditionsFor(routes: readonly Route[], spared: readonly string[]): { name: string; expression: string }[] {
  const spare = (name: string, tests: (string | undefined)[]) => ({
    name: `spare-${name}`,
    expression: `!(${tests.filter(Boolean).join(' && ')})`,
  });
  const reaches = (group: string): boolean => routes.some((route) => [group, '*'].includes(route.group));
  const vital = VITAL.filter(({ group, resources, operation }) => {
    const touching = routes.filter(
      (route) => [group, '*'].includes(route.group) && (operation ?? route.operation) === route.operation,
    );
    const isNamed = touching.some(({ resource }) => resources.includes(resource.split('/')[0] ?? ''));
    return !isNamed && touching.some(isWildcard);
  });
  return [
    spare('scheduler', ["request.userInfo.username == 'system:kube-scheduler'", "request.kind.kind == 'Binding'"]),
    // Judging an access review could ask for another, without end.
    ...(reaches('authorization.k8s.io')
      ? [spare('access-reviews', ["request.resource.group == 'authorization.k8s.io'"])]
      : []),
    ...vital.map(({ name, group, resources, operation, when }) =>
      spare(name, [
        `request.resource.group == '${group}'`,
        `request.resource.resource in ${JSON.stringify(resources)}`,
        operation && `request.operation == '${operation}'`,
        when,
      ]),
    ),
    ...(routes.some(isWildcard) ? [spare('infrastructure', infrastructureTests(routes, spared))] : []),
  ];
}

function isWildcard({ resource }: Route): boolean {
  return resource.startsWith('*');
}

/**
 * Before a pod can start, a network plugin writes objects that are in no namespace, such as Calico's address blocks or
 * Cilium's identities, and so do a joining node and the API server itself. No namespace selector spares those.
 */
function infrastructureTests(routes: readonly Route[], spared: readonly string[]): string[] {
  const groups = ['system:nodes', ...spared.map((namespace) => `system:serviceaccounts:${namespace}`)];
  const named = new Set(routes.filter((route) => !isWildcard(route)).map(({ resource }) => resource.split('/')[0]));
  return [
    "(!has(request.namespace) || request.namespace == '')",
    `!(request.resource.resource in ${JSON.stringify([...named].sort())})`,
    `(request.userInfo.username == 'system:apiserver' || request.userInfo.groups.exists(g, g in ${JSON.stringify(groups)}))`,
  ];
}
