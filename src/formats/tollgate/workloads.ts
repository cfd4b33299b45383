// Reads Workloads, and joins them with those that are always in force.
import { jsonEquals } from '../../documents/json.js';
import {
  KUBERNETES_WORKLOADS,
  repeatedPart,
  type PodSite,
  type Steps,
  type Workload,
} from '../../kubernetes/workloads.js';
import type { Field } from './field.js';
import { parseJsonPath, readJsonPath } from './json-path.js';
import { shippedWorkloads } from './shipped-workloads.js';
import type { OneOrMore, PodSiteSpec, WorkloadSpec } from './specs.js';

/** A Workload adds to what is known of its kind. It replaces only a place that has the same `spec`. */
export function workloadsInForce(written: readonly Field<WorkloadSpec>[]): Workload[] {
  const custom: Workload[] = [];
  for (const { group, kind, pods } of [...shippedWorkloads(), ...written.filter(isSound).map(({ value }) => value)]) {
    let workload = custom.find((known) => known.group === group && known.kind === kind);
    if (!workload) custom.push((workload = { group, kind, pods: [] }));
    for (const site of pods.map(siteOf)) {
      workload.pods = [...workload.pods.filter(({ spec }) => !jsonEquals(spec, site.spec)), site];
    }
  }
  return [...KUBERNETES_WORKLOADS, ...custom];
}

function siteOf(site: PodSiteSpec): PodSite {
  const stepsOf = (path: string): Steps => parseJsonPath(path) as Steps;
  const allOf = (paths: OneOrMore<string> = []): Steps[] => [paths].flat().map(stepsOf);
  const spec = stepsOf(site.spec);
  const beside = spec.at(-1) === 'spec' ? spec.slice(0, -1) : [];
  const whenever = allOf(site.whenever);
  return {
    spec,
    metadata: site.metadata ? stepsOf(site.metadata) : [...beside, 'metadata'],
    serviceAccount: allOf(site.serviceAccount),
    whenever: whenever.length > 0 ? whenever : [spec],
    ...(site.versions?.length && { versions: site.versions }),
  };
}

function isSound(workload: Field<WorkloadSpec>): boolean {
  const { group, kind } = workload.value;
  if (KUBERNETES_WORKLOADS.some((own) => own.group === group && own.kind === kind)) {
    workload.child('kind').error(`the pods of a ${kind} are already known`, 'a Workload describes a custom resource');
    return false;
  }
  if (!/^[a-z0-9][a-z0-9.-]*$/.test(group)) {
    workload.child('group').error(`\`${group}\` is not an API group`, 'give it without a version, as `tekton.dev`');
    return false;
  }
  if (!/^[A-Z][A-Za-z0-9-]*$/.test(kind)) {
    workload.child('kind').error(`\`${kind}\` is not a kind`, 'write it as objects do, as `PipelineRun`');
    return false;
  }
  return (workload.get('pods')?.items() ?? []).map(hasSoundPaths).every(Boolean);
}

function hasSoundPaths(site: Field<PodSiteSpec>): boolean {
  const spec = readJsonPath(site.child('spec'));
  const others = (['metadata', 'serviceAccount', 'whenever'] as const).flatMap((key) => site.get(key)?.items() ?? []);
  const sound = others.map((other) => {
    const steps = readJsonPath(other);
    if (!steps || !spec) return false;
    if (repeatedPart(steps).every((step, index) => step === spec[index])) return true;
    other.error('this path has a `[*]` that `spec` does not', 'up to its last `[*]`, it must be the same as `spec`');
    return false;
  });
  return spec !== undefined && sound.every(Boolean);
}
