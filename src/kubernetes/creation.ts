// What the API server does to a new object between its mutating and its validating webhooks.
import { getKey, isObject, jsonEquals, stringAt, valueAt, type JsonObject } from '../documents/json.js';
import { decode } from './decode.js';
import { listAt, objectAt, objectsAt } from './fields.js';
import { fieldsOf, schemaOf } from './schema.js';
import { ensureMap, fill } from './type-defaults.js';

/** Stands for the random parts of names, and for hashes. */
export const RANDOM_SUFFIX = 'xxxxx';
export const PLACEHOLDER_UID = '00000000-0000-4000-8000-000000000000';

const COUNTS_GENERATIONS =
  /^(Pod|PodTemplate|ReplicationController|Deployment|ReplicaSet|StatefulSet|DaemonSet|Job|CronJob|Ingress|IngressClass|NetworkPolicy|PodDisruptionBudget|PriorityClass|EndpointSlice|CustomResourceDefinition)$/;

/** Works in place, on an object that has its defaults. */
export function prepareForCreate(object: JsonObject, now: Date): void {
  const metadata = ensureMap(object, 'metadata');
  if (!metadata) return;
  if (typeof metadata.generateName === 'string') metadata.name ??= metadata.generateName.slice(0, 58) + RANDOM_SUFFIX;
  metadata.uid = PLACEHOLDER_UID;
  metadata.creationTimestamp = timestampOf(now);
  const schema = schemaOf(object);
  if (!schema || COUNTS_GENERATIONS.test(stringAt(object, ['kind']) ?? '')) metadata.generation = 1;
  if (schema?.type !== 'struct') return;

  const status = fieldsOf(schema.name).get('status');
  if (status?.absent && object.kind !== 'Node') object.status = decode({}, status.schema).value;
  const spec = objectAt(object, ['spec']);
  if (spec) PREPARERS[schema.name]?.(object, spec, metadata);
}

/** A run creates many objects within one second. */
let latest = { second: Number.NaN, text: '' };

function timestampOf(now: Date): string {
  const second = Math.floor(now.getTime() / 1000);
  if (second !== latest.second) latest = { second, text: now.toISOString().replace(/\.\d+/, '') };
  return latest.text;
}

const PREPARERS: Record<string, (object: JsonObject, spec: JsonObject, metadata: JsonObject) => void> = {
  Pod(pod, spec, metadata) {
    pod.status = { phase: 'Pending', qosClass: qosClassOf(spec) };
    if (isObject(metadata.annotations)) copyAppArmorAnnotations(spec, metadata.annotations);
  },
  DaemonSet(_, __, { annotations }) {
    const key = 'deprecated.daemonset.template.generation';
    if (isObject(annotations) && annotations[key] === '0') annotations[key] = '1';
  },
  Job(_, spec, metadata) {
    if (spec.manualSelector === true) return;
    const name = metadata.name ?? '';
    const template = objectAt(spec, ['template', 'metadata']);
    // Labels that the Job took from its template are the same map in the server's memory, and grow with it.
    const inherited = metadata.labels !== undefined && jsonEquals(metadata.labels, template?.labels);
    const generated = {
      'job-name': name,
      'batch.kubernetes.io/job-name': name,
      'controller-uid': PLACEHOLDER_UID,
      'batch.kubernetes.io/controller-uid': PLACEHOLDER_UID,
    };
    fill(ensureMap(template, 'labels'), generated);
    if (inherited) fill(objectAt(metadata, ['labels']), generated);
    fill(ensureMap(ensureMap(spec, 'selector'), 'matchLabels'), {
      'batch.kubernetes.io/controller-uid': PLACEHOLDER_UID,
    });
  },
  Namespace(_, spec, metadata) {
    spec.finalizers = [...new Set([...listAt(spec, ['finalizers']), 'kubernetes'])];
    fill(ensureMap(metadata, 'labels'), { 'kubernetes.io/metadata.name': metadata.name ?? '' });
  },
};

function containersOf(spec: JsonObject): JsonObject[] {
  return [...objectsAt(spec, ['containers']), ...objectsAt(spec, ['initContainers'])];
}

function qosClassOf(spec: JsonObject): string {
  let bestEffort = true;
  let guaranteed = true;
  for (const { resources } of spec.resources ? [spec] : containersOf(spec)) {
    for (const name of ['cpu', 'memory']) {
      const request = stringAt(resources, ['requests', name]) ?? '0';
      const limit = stringAt(resources, ['limits', name]) ?? '0';
      bestEffort &&= request === '0' && limit === '0';
      guaranteed &&= limit !== '0' && request === limit;
    }
  }
  return bestEffort ? 'BestEffort' : guaranteed ? 'Guaranteed' : 'Burstable';
}

function copyAppArmorAnnotations(spec: JsonObject, annotations: JsonObject): void {
  for (const container of containersOf(spec)) {
    const text = getKey(annotations, `container.apparmor.security.beta.kubernetes.io/${stringAt(container, ['name'])}`);
    const profile = typeof text === 'string' && appArmorProfileOf(text);
    if (!profile || jsonEquals(profile, valueAt(spec, ['securityContext', 'appArmorProfile']))) continue;
    fill(ensureMap(container, 'securityContext'), { appArmorProfile: profile });
  }
}

function appArmorProfileOf(text: string): JsonObject | undefined {
  if (text === 'unconfined') return { type: 'Unconfined' };
  if (text === 'runtime/default') return { type: 'RuntimeDefault' };
  return text.startsWith('localhost/')
    ? { type: 'Localhost', localhostProfile: text.slice('localhost/'.length) }
    : undefined;
}
