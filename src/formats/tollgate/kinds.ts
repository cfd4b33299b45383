// What the names in `kinds` mean.
import { distance } from 'fastest-levenshtein';
import { builtInTypes } from '../../kubernetes/resources.js';
import type { Workload } from '../../kubernetes/workloads.js';
import type { Field } from './field.js';

/** A group or a kind may be `*`. */
export interface Target {
  group: string;
  kind: string;
  /** It was reached through `Pod`, so the subject is each of its pods. */
  perPod: boolean;
  /** It was reached by its own name too, which counts for a built-in whose subject is the object. */
  alsoNamed?: boolean;
}

interface KnownKind {
  group: string;
  kind: string;
  resource?: string;
  /** It arrives through a subresource, as a Scale does. */
  viaSubresource: boolean;
}

let knownKinds: KnownKind[] | undefined;

function kubernetesKinds(): KnownKind[] {
  return (knownKinds ??= builtInTypes().flatMap(({ group, kind, resource, subresources }) => [
    { group, kind, resource, viaSubresource: false },
    ...Object.values(subresources)
      .filter((carried) => carried.kind !== kind)
      .map((carried) => ({ group: carried.group, kind: carried.kind, viaSubresource: true })),
  ]));
}

export function arrivesViaSubresource({ group, kind }: Target): boolean {
  return kubernetesKinds().some((known) => known.viaSubresource && known.kind === kind && known.group === group);
}

export function isConnection({ group, kind }: Target): boolean {
  return group === '' && /^(Pod|Node|Service)\w+Options$/.test(kind);
}

export function podTargets(workloads: readonly Workload[]): Target[] {
  return workloads.map(({ group, kind }) => ({ group, kind, perPod: true }));
}

/** Undefined, with a report at `field`, when the name is a mistake. */
export function targetsOf(name: string, field: Field<unknown>, workloads: readonly Workload[]): Target[] | undefined {
  const [, kind, group] = /^(\*|[A-Za-z][A-Za-z0-9-]*)(?:\.(\*|[a-z0-9.-]*))?$/.exec(name) ?? [];
  if (kind === undefined) {
    field.error(`\`${name}\` is not a kind`, 'write a kind and, for a custom one, its group: `PipelineRun.tekton.dev`');
    return undefined;
  }
  if (kind === 'Pod' && !group) return podTargets(workloads);
  if (kind === '*') return [{ group: group ?? '*', kind, perPod: false }];

  const known = [...kubernetesKinds(), ...workloads];
  const own = known.filter((other) => other.kind === kind && (group === undefined || other.group === group));
  if (own.length > 0) return distinct(own.map((other) => ({ group: other.group, kind, perPod: false })));

  const meant = known.find((other) => isNearMiss(kind, group, other));
  if (!meant && /^[A-Z]/.test(kind)) return [{ group: group ?? '*', kind, perPod: false }];
  const suggestion = meant && (group && meant.group ? `${meant.kind}.${meant.group}` : meant.kind);
  const custom = group === undefined ? ` For a custom kind of that name, add its group` : '';
  field.error(
    `unknown kind \`${name}\``,
    suggestion ? `did you mean \`${suggestion}\`?${custom}` : 'a kind starts with a capital',
  );
  return undefined;
}

function isNearMiss(
  kind: string,
  group: string | undefined,
  known: { group: string; kind: string; resource?: string },
) {
  if (group !== undefined && group !== known.group) {
    // A custom group may have a `Service` of its own, but its name has a dot and no version in front.
    const isMalformed = !group.includes('.') || /^v\d\w*\./.test(group);
    return kind === known.kind && (isMalformed || (known.group !== '' && distance(group, known.group) <= 2));
  }
  const written = kind.toLowerCase();
  return written === known.resource || distance(written, known.kind.toLowerCase()) <= (kind.length >= 7 ? 2 : 1);
}

/** One target for each kind. Where `Pod` and the kind's own name both reach it, the subject is the pod. */
export function distinct(targets: readonly Target[]): Target[] {
  const byKind = new Map<string, Target>();
  for (const target of targets) {
    const key = `${target.kind}.${target.group}`;
    const earlier = byKind.get(key);
    if (!earlier) byKind.set(key, target);
    else if (earlier.perPod !== target.perPod) byKind.set(key, { ...target, perPod: true, alsoNamed: true });
  }
  return [...byKind.values()];
}

/** What both lists reach. Undefined is every kind. */
export function intersect(left: Target[] | undefined, right: Target[] | undefined): Target[] | undefined {
  if (!left || !right) return left ?? right;
  const both = (one: string, other: string): string | undefined =>
    one === '*' ? other : other === '*' || one === other ? one : undefined;
  const common = left.flatMap((one) =>
    right.flatMap((other) => {
      const [group, kind] = [both(one.group, other.group), both(one.kind, other.kind)];
      return group === undefined || kind === undefined ? [] : [{ group, kind, perPod: one.perPod || other.perPod }];
    }),
  );
  return distinct(common);
}

/** Narrows a built-in's rule to the kinds that its user names. That never changes what the rule's subject is. */
export function narrow(own: Target[] | undefined, named: Target[] | undefined): Target[] | undefined {
  if (!named) return own;
  const plain = named.map((target) => ({ ...target, perPod: false }));
  if (!own) return plain.filter(({ kind, alsoNamed }, index) => kind === 'Pod' || alsoNamed || !named[index]?.perPod);
  // A Binding places a pod, so narrowing to pods does not open that way onto a node.
  const bindings = named.some(({ perPod }) => perPod) ? [{ group: '', kind: 'Binding', perPod: false }] : [];
  return intersect(own, [...plain, ...bindings]);
}
