// Finds the pods in a request's object by walking a table of Workloads, so that one rule serves every kind.
import type { Expr } from '../../cel/ast.js';
import { constant, identifier } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import type { Workload } from '../../kubernetes/workloads.js';
import type { Definition, RuleGroup } from '../rules.js';
import { define } from './request.js';
import { siteTable } from './site-table.js';

/** A list of `{site, pod, old, idle}`, in which the site's paths are concrete. It is what a pod rule's group runs over. */
export const PODS = '@tollgatePods';

const SITES = `
  cel.bind(sites, table[?@tollgateKind].orValue([]),
    sites.all(site, size(site.repeated) == 0) ? sites
    : @select(sites.map(site, @paths(@tollgateObject, site.repeated).map(place, @atPlace(site, place))), [null, null])
  ).filter(site, (!has(site.versions) || @request.kind.version in site.versions) && isThere)`;

/** One whose image its controller has yet to supply cannot be judged until its Pod is made. */
const FURTHER_CONTAINERS = `
  @select(site.overlays.map(part, part.type == 'Container', @paths(holder, part.path).map(path, cel.bind(found,
    @inherit(@at(holder, path).value(), @atPlace(part.parents, path).map(from, @at(holder, from).orValue(null)), null),
    @inherit(found, [{'name': 'unnamed', 'resources': @at(found, [part.?resources.orValue(0)]).orValue(null)}],
      ['name', 'resources'])
  ))), [null, null]).filter(found, cel.bind(image, @text(@at(found, ['image']).orValue('')),
    image != '' && !image.startsWith('$(') && !image.startsWith('{{')))`;

const SERVICE_ACCOUNT = `
  cel.bind(own, @at(spec, ['serviceAccountName']).orValue(''), own != '' && size(site.serviceAccount) == 0 ? own
    : (site.serviceAccount.map(path, @at(holder, path).orValue('')) + [own, ?@at(spec, ['serviceAccount'])])
      .filter(name, name != '')[?0].orValue('default'))`;

const POD = `
  cel.bind(spec, @at(holder, site.spec).orValue({}), cel.bind(pod,
    {'metadata': @at(holder, site.metadata).orValue({}), 'spec': spec, 'serviceAccountName': serviceAccount},
    size(site.overlays) == 0 ? pod : cel.bind(parents,
      site.overlays.map(part, part.type != 'Container', part.parents.map(from, @at(holder, from).orValue(null))),
      pod.merge({
        'metadata': @inherit(pod.metadata, parents[1], null),
        'spec': @amend(@inherit(spec, parents[0], site.overlays[0].inherited),
          {'containers': @select(spec, ['containers', null]) + furtherContainers})
      }))))`;

const IDLE = `
  @request.operation == 'UPDATE' && old != null && old.serviceAccountName == pod.serviceAccountName &&
    (size(site.overlays) == 0 ? old.spec == pod.spec
      : old.spec.without(site.ignoredFields) == pod.spec.without(site.ignoredFields) &&
        site.outside.all(path, @select(oldObject, path) == @select(object, path))) &&
    (!site.isTemplate || cel.bind(both, [old.metadata, pod.metadata].map(metadata, [
        metadata.without(['annotations', 'creationTimestamp']),
        @at(metadata, ['annotations']).orValue({}).without(['kubectl.kubernetes.io/restartedAt'])
      ]), both[0] == both[1]))`;

const FOUND = `
  @tollgateSites.map(site,
    cel.bind(pods, (oldObject == null ? [object] : [@tollgateObject, oldObject]).map(holder, podInHolder),
    cel.bind(pod, pods[0], cel.bind(old, oldObject != null && wasThere ? pods[1] : null,
      {'site': site, 'pod': pod, 'old': old, 'idle': idle}))))`;

/** Kubernetes refuses a change to these, or a controller would answer it with another ReplicaSet, and another. */
const IMMUTABLE = `
  @tollgateKind == 'ReplicaSet.apps' ? true in @select(object, ['metadata', 'ownerReferences', null, 'controller'])
  : @request.operation != 'CREATE' && @tollgateKind in ['Pod.', 'Job.batch']`;

const isThere = (holder: string): Expr =>
  internalCel('site.whenever.exists(path, @at(holder, path).hasValue())', { holder: identifier(holder) });

export function podDefinitions(workloads: readonly Workload[]): Definition[] {
  const sources = { '@tollgateSites': SITES, [PODS]: FOUND, '@tollgateImmutable': IMMUTABLE };
  return define(sources, {
    table: constant(siteTable(workloads)),
    isThere: isThere('@tollgateObject'),
    wasThere: isThere('oldObject'),
    podInHolder: internalCel(POD, {
      serviceAccount: internalCel(SERVICE_ACCOUNT),
      furtherContainers: internalCel(FURTHER_CONTAINERS),
    }),
    idle: internalCel(IDLE),
  });
}

/** The paths that no mutation may change. Unless it opts in, that includes the pods that an UPDATE left alone. */
export function frozenPaths(onIdleUpdate: boolean): Expr {
  return identifier(onIdleUpdate ? '@tollgateImmutablePaths' : '@tollgateFrozenPaths');
}

export function frozenDefinitions(): Definition[] {
  const pathsOf = (pods: string): Expr =>
    internalCel(
      `cel.bind(held, pods, held.map(p, p.site.spec) + held.map(p, p.site.isTemplate, p.site.metadata) +
        @select(@select(held, [null, 'site', 'outside', null]).map(path, @paths(object, path)), [null, null]))`,
      { pods: internalCel(pods) },
    );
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

export const oldPod = (): Expr => internalCel('@subject.old');
export const podOverlays = (): Expr => internalCel('@subject.site.overlays');

export function containers(): Expr {
  return internalCel(`cel.bind(spec, @subject.pod.spec, @select(spec, ['initContainers', null]) +
    @select(spec, ['containers', null]) + @select(spec, ['ephemeralContainers', null]))`);
}
