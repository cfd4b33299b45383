// Reads Workloads, and joins them with those that are always in force.
import { didYouMean } from '../../documents/diagnostic.js';
import { jsonEquals } from '../../documents/json.js';
import { fieldsOf } from '../../kubernetes/schema.js';
import {
  KUBERNETES_WORKLOADS,
  repeatedPart,
  type ContainerSite,
  type PodSite,
  type Steps,
  type Workload,
} from '../../kubernetes/workloads.js';
import type { Field } from './field.js';
import { parseJsonPath, readJsonPath } from './json-path.js';
import { shippedWorkloads } from './shipped-workloads.js';
import type { ContainerSiteSpec, OneOrMore, PodSiteSpec, WorkloadSpec } from './specs.js';

/** A Workload adds to what is known of its kind. It replaces only a place that has the same `spec`, in its versions. */
export function workloadsInForce(written: readonly Field<WorkloadSpec>[]): Workload[] {
  const custom: Workload[] = [];
  // Kinds that have the same places share them, down to the module's constants.
  const sites = new Map<PodSiteSpec, PodSite>();
  const sound = written.filter(isSound);
  for (const { group, kind, pods } of [...shippedWorkloads(), ...sound.map(({ value }) => value)]) {
    let workload = custom.find((known) => known.group === group && known.kind === kind);
    if (!workload) custom.push((workload = { group, kind, pods: [] }));
    for (const given of pods) {
      const site = sites.get(given) ?? siteOf(given);
      sites.set(given, site);
      workload.pods = [...workload.pods.flatMap((earlier) => whatRemains(earlier, site)), site];
    }
  }
  for (const workload of sound) checkParents(workload, custom);
  // A change to a place is made after the same change to those from which it inherits.
  for (const { pods } of custom) pods.sort((a, b) => (a.inherits?.length ?? 0) - (b.inherits?.length ?? 0));
  return [...KUBERNETES_WORKLOADS, ...custom];
}

function whatRemains(earlier: PodSite, later: PodSite): PodSite[] {
  if (!jsonEquals(earlier.spec, later.spec)) return [earlier];
  const versions = earlier.versions?.filter((version) => later.versions?.includes(version) === false) ?? [];
  return versions.length > 0 ? [{ ...earlier, versions }] : [];
}

const stepsOf = (path: string): Steps => parseJsonPath(path) as Steps;
const allOf = (paths: OneOrMore<string> = []): Steps[] => [paths].flat().map(stepsOf);

function containerSiteOf(site: string | ContainerSiteSpec): ContainerSite {
  const { path, inherits, resources, fields } = typeof site === 'string' ? { path: site } : site;
  return { path: stepsOf(path), inherits: allOf(inherits), ...(resources && { resources }), ...(fields && { fields }) };
}

function siteOf(site: PodSiteSpec): PodSite {
  const spec = stepsOf(site.spec);
  const beside = spec.at(-1) === 'spec' ? spec.slice(0, -1) : [];
  const whenever = allOf(site.whenever);
  return {
    spec,
    metadata: site.metadata ? stepsOf(site.metadata) : [...beside, 'metadata'],
    serviceAccount: allOf(site.serviceAccount),
    whenever: whenever.length > 0 ? whenever : [spec],
    ...(site.versions?.length && { versions: site.versions }),
    ...(site.containers?.length && { containers: site.containers.map(containerSiteOf) }),
    ...(site.inherits?.length && { inherits: allOf(site.inherits) }),
    ...(site.fields && { fields: site.fields }),
    ...(site.ignoredFields?.length && { ignoredFields: site.ignoredFields }),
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
  const keys = ['metadata', 'serviceAccount', 'whenever', 'inherits'] as const;
  checkFields(site.get('fields'), 'PodSpec');
  return [
    spec !== undefined,
    ...keys.flatMap((key) => site.get(key)?.items() ?? []).map((other) => follows(other, spec, 'spec')),
    ...(site.get('containers')?.items() ?? []).map((container) => hasSoundContainers(container, spec)),
  ].every(Boolean);
}

function hasSoundContainers(entry: Field<string | ContainerSiteSpec>, spec: Steps | undefined): boolean {
  const field = typeof entry.value === 'string' ? (entry as Field<string>) : entry.child<string>('path');
  const path = readJsonPath(field);
  if (!path || !spec) return false;
  if (!repeatedPart(spec).every((step, index) => step === path[index])) {
    field.error('this path lacks a `[*]` that `spec` has', 'it must start as `spec` does, up to its last `[*]`');
    return false;
  }
  const site = entry as Field<ContainerSiteSpec>;
  checkFields(site.get('fields'), 'Container');
  return (site.get('inherits')?.items() ?? []).map((other) => follows(other, path, 'path')).every(Boolean);
}

function follows(other: Field<string>, leader: Steps | undefined, name: string): boolean {
  const steps = readJsonPath(other);
  if (!steps || !leader) return false;
  if (repeatedPart(steps).every((step, index) => step === leader[index])) return true;
  const help = `up to its last \`[*]\`, it must be the same as \`${name}\``;
  other.error(`this path has a \`[*]\` that \`${name}\` does not`, help);
  return false;
}

function checkFields(fields: Field<string[]> | undefined, type: string): void {
  for (const field of fields?.items() ?? []) {
    const known = fieldsOf(type);
    if (!known.has(field.value))
      field.error(`${type} has no field \`${field.value}\``, didYouMean(field.value, known.keys()));
  }
}

function checkParents(workload: Field<WorkloadSpec>, inForce: readonly Workload[]): void {
  const { group, kind } = workload.value;
  const places = inForce.find((known) => known.group === group && known.kind === kind)?.pods ?? [];
  for (const parent of (workload.get('pods')?.items() ?? []).flatMap((site) => site.get('inherits')?.items() ?? [])) {
    if (places.some(({ spec }) => jsonEquals(spec, stepsOf(parent.value)))) continue;
    parent.error(`no place of a ${kind} has this \`spec\``, 'add it to `pods`');
  }
}
