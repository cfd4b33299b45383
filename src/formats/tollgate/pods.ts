// Finds the pods in a request's object by walking a table of Workloads, so that one rule serves every kind.
import type { Expr } from '../../cel/ast.js';
import { constant, identifier } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import type { JsonObject } from '../../documents/json.js';
import { repeatedPart, type PodSite, type Workload } from '../../kubernetes/workloads.js';
import type { Definition, RuleGroup } from '../rules.js';
import { define, kindKey } from './request.js';

/** A list of `{site, pod, idle}`, in which the site's paths are concrete. It is what a pod rule's group runs over. */
export const PODS = '@tollgatePods';

const SITES = `
  cel.bind(sites, table[?@tollgateKind].orValue([]),
    sites.all(site, size(site.repeated) == 0) ? sites
    : @select(sites.map(site, @paths(@tollgateObject, site.repeated).map(place, site.merge({
        'spec': site.spec.transformList(i, step, step == null ? place[i] : step),
        'metadata': site.metadata.transformList(i, step, step == null ? place[i] : step),
        'serviceAccount': site.serviceAccount.map(path, path.transformList(i, step, step == null ? place[i] : step)),
        'whenever': site.whenever.map(path, path.transformList(i, step, step == null ? place[i] : step))
      }))), [null, null])
  ).filter(site, (!has(site.versions) || @request.kind.version in site.versions) && isThere)`;

const POD = `
  cel.bind(spec, @at(holder, site.spec).orValue({}), {
    'metadata': @at(holder, site.metadata).orValue({}),
    'spec': spec,
    'serviceAccountName': (site.serviceAccount.map(path, @at(holder, path).orValue('')) +
      [?@at(spec, ['serviceAccountName']), ?@at(spec, ['serviceAccount'])]).filter(name, name != '')[?0].orValue('default')
  })`;

const IDLE = `
  @request.operation == 'UPDATE' && oldObject != null && cel.bind(old, oldPod,
    old.spec == pod.spec && old.serviceAccountName == pod.serviceAccountName && (!site.isTemplate ||
      cel.bind(both, [old.metadata, pod.metadata].map(metadata, [
        metadata.without(['annotations', 'creationTimestamp']),
        @at(metadata, ['annotations']).orValue({}).without(['kubectl.kubernetes.io/restartedAt'])
      ]), both[0] == both[1])))`;

/** Kubernetes refuses a change to these, or a controller would answer it with another ReplicaSet, and another. */
const IMMUTABLE = `
  @tollgateKind == 'ReplicaSet.apps' ? true in @select(object, ['metadata', 'ownerReferences', null, 'controller'])
  : @request.operation != 'CREATE' && @tollgateKind in ['Pod.', 'Job.batch']`;

const podAt = (holder: string, site: Expr): Expr => internalCel(POD, { holder: identifier(holder), site });

const isThere = (holder: string, site: Expr): Expr =>
  internalCel('site.whenever.exists(path, @at(holder, path).hasValue())', { holder: identifier(holder), site });

function rowOf(site: PodSite): JsonObject {
  return { ...site, repeated: repeatedPart(site.spec), isTemplate: site.metadata.length > 1 };
}

export function podDefinitions(workloads: readonly Workload[]): Definition[] {
  const site = identifier('site');
  const table = Object.fromEntries(workloads.map((workload) => [kindKey(workload), workload.pods.map(rowOf)]));
  const sources = {
    '@tollgateSites': SITES,
    [PODS]: `@tollgateSites.map(site, cel.bind(pod, newPod, {'site': site, 'pod': pod, 'idle': idle}))`,
    '@tollgateImmutable': IMMUTABLE,
  };
  return define(sources, {
    table: constant(table),
    isThere: isThere('@tollgateObject', site),
    newPod: podAt('@tollgateObject', site),
    idle: internalCel(IDLE, { oldPod: podAt('oldObject', site) }),
  });
}

/** The paths that no mutation may change. Unless it opts in, that includes the pods that an UPDATE left alone. */
export function frozenPaths(onIdleUpdate: boolean): Expr {
  return identifier(onIdleUpdate ? '@tollgateImmutablePaths' : '@tollgateFrozenPaths');
}

export function frozenDefinitions(): Definition[] {
  const pathsOf = (pods: string): Expr =>
    internalCel('cel.bind(held, pods, held.map(p, p.site.spec) + held.map(p, p.site.isTemplate, p.site.metadata))', {
      pods: internalCel(pods),
    });
  return [
    { name: '@tollgateImmutablePaths', value: pathsOf(`@tollgateImmutable ? ${PODS} : []`) },
    { name: '@tollgateFrozenPaths', value: pathsOf(`${PODS}.filter(p, @tollgateImmutable || p.idle)`) },
  ];
}

export const currentPod = (): Expr => internalCel('@subject.pod');
export const podPath = (part: 'metadata' | 'spec'): Expr => internalCel(`@subject.site.${part}`);

/** The parts of a group that make it run once for each pod. */
export function forEachPod(): Pick<RuleGroup, 'subjects' | 'subjectPath' | 'idle'> {
  return { subjects: identifier(PODS), subjectPath: podPath('spec'), idle: internalCel('@subject.idle') };
}

export function runsForEachPod({ subjects }: RuleGroup): boolean {
  return subjects?.kind === 'identifier' && subjects.name === PODS;
}

/** What `subject` means. */
export function subjectOf(perPod: boolean): Expr {
  return perPod ? currentPod() : identifier('@tollgateObject');
}

export function oldPod(): Expr {
  const site = internalCel('@subject.site');
  const holes = { wasThere: isThere('oldObject', site), pod: podAt('oldObject', site) };
  return internalCel('oldObject != null && wasThere ? pod : null', holes);
}

export function containers(): Expr {
  return internalCel(`cel.bind(spec, @subject.pod.spec, @select(spec, ['initContainers', null]) +
    @select(spec, ['containers', null]) + @select(spec, ['ephemeralContainers', null]))`);
}
