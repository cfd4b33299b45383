// An object as the API server hands it to admission webhooks.
import { isObject, type JsonObject } from '../documents/json.js';
import type { Operation } from './admission.js';
import { prepareForCreate } from './creation.js';
import { decode, type FieldProblems } from './decode.js';
import { admitPod, type ClusterObjects } from './pod-admission.js';
import { schemaOf, structNamed } from './schema.js';
import { storedForm } from './stored-form.js';

export interface DefaultsOptions {
  /** The default is CREATE. A Pod gets its token and tolerations in any case, as a stored one has them. */
  operation?: Operation;
  /** The default is `mutate`. In `validate`, a new object also has its name, uid, generation and first status. */
  phase?: 'mutate' | 'validate';
  /** Where a Pod's LimitRanges, ServiceAccount, PriorityClass and RuntimeClass are found. */
  cluster?: ClusterObjects;
  /** For `creationTimestamp`. */
  now?: Date;
  /** Is told what `fieldProblems` would say, which spares decoding the object twice. */
  onProblems?: (problems: FieldProblems) => void;
}

/**
 * A copy with the server's defaults, which a second call leaves as it is. Of a custom resource only `metadata` is
 * known. What is malformed is kept as written: `fieldProblems` reports it.
 */
export function withServerDefaults(written: JsonObject, options: DefaultsOptions = {}): JsonObject {
  const { operation = 'CREATE', phase = 'mutate', cluster = () => [], now } = options;
  const { object: decoded, problems } = decodeObject(written);
  options.onProblems?.(problems);
  const object = storedForm(decoded);
  if (object.kind === 'Pod' && object.apiVersion === 'v1') admitPod(object, cluster);
  if (object.apiVersion === 'v1') protectStorage(object);
  if (phase === 'validate' && operation === 'CREATE') prepareForCreate(object, now ?? new Date());
  return object;
}

/** The fields that the server would drop, and those for whose type it would refuse the object. */
export function fieldProblems(written: JsonObject): FieldProblems {
  return decodeObject(written).problems;
}

/** The StorageObjectInUseProtection plugin. */
function protectStorage({ kind, metadata }: JsonObject): void {
  if ((kind !== 'PersistentVolumeClaim' && kind !== 'PersistentVolume') || !isObject(metadata)) return;
  const finalizer = `kubernetes.io/${kind === 'PersistentVolume' ? 'pv' : 'pvc'}-protection`;
  const finalizers = (metadata.finalizers ??= []);
  if (Array.isArray(finalizers) && !finalizers.includes(finalizer)) finalizers.push(finalizer);
}

function decodeObject(written: JsonObject): { object: JsonObject; problems: FieldProblems } {
  const schema = schemaOf(written);
  if (schema) {
    const { value, problems } = decode(written, schema);
    return { object: value as JsonObject, problems };
  }
  if (!isObject(written.metadata))
    return { object: { ...written }, problems: { unknownFields: [], invalidFields: [] } };
  const { value: metadata, problems } = decode(written.metadata, structNamed('ObjectMeta'), ['metadata']);
  return { object: { ...written, metadata }, problems };
}
